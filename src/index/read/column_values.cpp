#include "index/read/column_values.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/parsing.h"
#include "index/read/produced_volumes.h"
#include "index/tags/marks.h"

namespace windrow::index {
namespace {

/// OCR and a new reader change the words without the bytes, and so move every span.
uint32_t text_check(const Index& index, RowRef item) {
    const TextPart* part = index.part_at(item);
    return content_check(index, item) +
           static_cast<uint32_t>(part != nullptr ? part->item_words : index.words(item));
}

/// Returns the entry's check.
uint32_t decode(const SideValue& entry, ColumnValues& values) {
    ByteReader in(std::get<std::string>(entry));
    const auto check = in.fixed<uint32_t>();
    size_t count = 0;
    for (; !in.done(); ++count) {
        ColumnValue& value = count < values.size() ? values[count] : values.emplace_back();
        value.text = in.counted();
        const uint64_t first = in.varint();
        value.first = static_cast<int64_t>(first);
        value.last = static_cast<int64_t>(first + in.varint());
    }
    values.resize(count);
    return check;
}

}  // namespace

double ColumnValue::number() const {
    return exact_number<double>(text).value_or(NAN);
}

std::string column_name(std::string_view field) {
    return "field " + std::string(field);
}

std::string encode_entry(const Index& index, RowRef item, const ColumnValues& values) {
    std::string entry(bytes_of(text_check(index, item)));
    for (const ColumnValue& value : values) {
        append_counted(entry, value.text);
        append_varint(entry, static_cast<uint64_t>(value.first));
        append_varint(entry, static_cast<uint64_t>(value.last - value.first));
    }
    return entry;
}

std::optional<ColumnValues> find_values(const Index& index, const SideColumn& column, RowRef item) {
    const std::optional<SideValue> entry = column.find(index.id(item));
    ColumnValues values;
    if (!entry || decode(*entry, values) != text_check(index, item)) return std::nullopt;
    return values;
}

void scan_column(const Index& index, const SideColumn& column,
                 const std::function<std::optional<int64_t>(const ColumnValues&)>& judge,
                 const std::function<void(RowRef, int64_t)>& take) {
    struct Marked {
        RowRef item;
        uint32_t check;
        int64_t mark;
    };
    std::vector<ItemId> ids;
    std::vector<Marked> marked;
    ColumnValues values;
    column.for_each([&](const ItemId& id, const SideValue& entry) {
        const uint32_t check = decode(entry, values);
        if (const std::optional<int64_t> mark = judge(values)) {
            ids.push_back(id);
            marked.push_back({{}, check, *mark});
        }
    });
    size_t kept = 0;
    for (size_t at = 0; const std::optional<RowRef>& row : find_items(index, ids)) {
        if (row) marked[kept++] = {*row, marked[at].check, marked[at].mark};
        ++at;
    }
    marked.resize(kept);
    std::ranges::sort(marked, {}, &Marked::item);
    for (const Marked& each : marked) {
        if (each.check == text_check(index, each.item)) take(each.item, each.mark);
    }
}

}  // namespace windrow::index
