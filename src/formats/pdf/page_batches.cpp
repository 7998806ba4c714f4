#include "formats/pdf/page_batches.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/serial.h"
#include "model/parse_settings.h"

namespace windrow::formats {

std::vector<TypedPage> PageBatches::take(size_t first, Sink& sink) {
    // Fewer pages are read before another rank has opened the document.
    constexpr size_t least_shared_pages = 4 * batch_size;
    const size_t pages = document_.pages().size();
    if (pages < least_shared_pages || !is_as_opened()) return read(first);
    if (pages - first >= least_shared_pages) sink.offer_pages(first + batch_size, pages);
    const ResultSlot slot = slot_of(first, ResultSlot::Use::find_only);
    slot.take();
    const std::optional<std::string> found = slot.find();
    return found ? unpack<std::vector<TypedPage>>(*found) : read(first);
}

void PageBatches::read_ahead() {
    const size_t end = std::min<uint64_t>(input_.slice.end, document_.pages().size());
    const size_t begin = std::min<uint64_t>(input_.slice.begin, end);
    for (size_t first = (begin + batch_size - 1) / batch_size * batch_size; first < end;
         first += batch_size) {
        const ResultSlot slot = slot_of(first, ResultSlot::Use::find_and_keep);
        if (!slot.try_to_take() || slot.find()) continue;
        const std::vector<TypedPage> batch = read(first);
        if (!is_as_opened()) return;
        // A damaged font is noticed only on the first page that uses it, which differs from parser to parser.
        if (std::ranges::none_of(batch, &TypedPage::is_damaged)) slot.keep(pack(batch));
    }
}

std::vector<TypedPage> PageBatches::read(size_t first) {
    std::vector<TypedPage> batch;
    for (size_t page = first; page < std::min(first + batch_size, document_.pages().size()); ++page)
        batch.push_back(reader_.read(page));
    return batch;
}

ResultSlot PageBatches::slot_of(size_t first, ResultSlot::Use use) const {
    return {input_.identity.empty() ? std::string() : input_.settings->scratch,
            ResultSlot::Table::typed_pages, fmt::format("{}{}\n", input_.identity, first), use};
}

}  // namespace windrow::formats
