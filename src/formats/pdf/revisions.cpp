#include "formats/pdf/revisions.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/checksum.h"

namespace windrow::formats {

bool KnownLines::add(std::string_view text) {
    bool has_new = false;
    while (!text.empty()) {
        const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        if (const std::string_view line = trim(text.substr(0, end)); !line.empty())
            has_new |= hashes_.insert(hash64(line)).second;
        text.remove_prefix(end);
    }
    return has_new;
}

std::vector<size_t> KnownStreams::add(const std::vector<Object>& pages) {
    std::vector<size_t> changed;
    for (size_t page = 0; page < pages.size(); ++page) {
        const Object contents = pages[page]["Contents"];
        bool has_new = is_new(contents);
        for (int index = 0; index < contents.size(); ++index) has_new |= is_new(contents.at(index));
        has_new |= has_new_object(pages[page].inherited(PDF_NAME(Resources)), 0);
        if (has_new) changed.push_back(page);
    }
    offsets_.merge(new_offsets_);
    verdicts_.clear();
    return changed;
}

bool KnownStreams::is_new(const Object& stream) {
    const int64_t offset = stream.stream_offset();
    if (offset == 0 || offsets_.contains(offset)) return false;
    new_offsets_.insert(offset);
    return true;
}

bool KnownStreams::has_new_object(const Object& resources, int depth) {
    constexpr int deepest = 40;
    const Object objects = resources["XObject"].resolved();
    if (objects.get() == nullptr || depth > deepest) return false;
    const auto [entry, is_first] = verdicts_.try_emplace(objects.get(), objects, false);
    bool& verdict = entry->second.second;
    if (!is_first) return verdict;
    objects.for_each_entry([&](const char*, const Object& object) {
        verdict |= is_new(object);
        verdict |= has_new_object(object["Resources"], depth + 1);
    });
    return verdict;
}

}  // namespace windrow::formats
