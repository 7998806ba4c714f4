#include "query/records.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/serial.h"
#include "model/document.h"
#include "text/addresses.h"

namespace windrow {

std::vector<Record> find_records(const Index& index, const AddressPattern& pattern) {
    std::vector<Record> records;
    for (const KeyRange& range : pattern) {
        index.for_each_entry(range, [&](const std::string&, RowRef row, const Posting& posting) {
            records.push_back(
                {index.item_at(row), posting.weight, row, unpack<AddressPlace>(posting.payload).offset});
        });
    }
    const auto line = [](const Record& record) { return std::pair(record.item, record.number); };
    std::ranges::sort(records, {}, [&](const Record& record) {
        const TextPart* part = index.part_at(record.row);
        return std::tuple(line(record), part == nullptr ? 0 : part->position_base, record.offset);
    });
    records.erase(std::ranges::unique(records, {}, line).begin(), records.end());
    return records;
}

void sort_records(const Index& index, std::vector<Record>& records) {
    std::map<std::tuple<std::string, std::string, ItemId>, std::span<const Record>> by_place;
    for (auto first = records.cbegin(); first != records.cend();) {
        const auto last = std::ranges::upper_bound(first, records.cend(), first->item, {}, &Record::item);
        Item item = index.item(first->item);
        by_place[{std::move(item.source), std::move(item.path), item.id}] = {first, last};
        first = last;
    }
    std::vector<Record> sorted;
    sorted.reserve(records.size());
    for (const auto& [place, some] : by_place) sorted.insert(sorted.end(), some.begin(), some.end());
    records = std::move(sorted);
}

RecordReader::Text RecordReader::read(const Record& record) {
    if (row_ != record.row) document_ = index_.document(record.row);
    row_ = record.row;
    DocumentReader reader(document_);
    for (Span span; reader.next(span);) {
        const size_t at = record.offset - (span.text.data() - document_.data());
        if (at >= span.text.size()) continue;
        const size_t begin = span.text.rfind('\n', at) + 1;
        std::string_view line = span.text.substr(begin, span.text.find('\n', at) - begin);
        if (line.ends_with('\r')) line.remove_suffix(1);
        AddressScanner scanner(line.substr(at - begin));
        if (scanner.next()) return {scanner.address(), line};
    }
    throw DamageError(index_.folder() + " is damaged: an address is not in the text where its index says");
}

}  // namespace windrow
