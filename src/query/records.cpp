#include "query/records.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/serial.h"
#include "model/document.h"
#include "text/addresses.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;
/// A line is followed into other parts until it is this long.
constexpr size_t longest_record = size_t{64} << 20;

std::vector<Span> spans_of(std::string_view document) {
    std::vector<Span> spans;
    DocumentReader reader(document);
    for (Span span; reader.next(span);) spans.push_back(span);
    return spans;
}

std::string_view line_from(std::string_view text, size_t at) {
    return text.substr(at, text.find('\n', at) - at);
}

std::string line_before(const Span& span, size_t at) {
    const std::string_view text = span.text.substr(0, at);
    const size_t begin = text.rfind('\n') + 1;
    return (begin == 0 ? label_of(span) : std::string()) += text.substr(begin);
}

void prepend_earlier_parts(const Index& index, std::span<const RowRef> rows, std::string& line) {
    for (auto row = rows.rbegin(); row != rows.rend() && line.size() < longest_record; ++row) {
        const std::string document = index.document(*row);
        const Span last = spans_of(document).back();
        line.insert(0, line_before(last, last.text.size()));
        if (!last.continues || last.text.find('\n') != npos) break;
    }
}

void append_later_parts(const Index& index, std::span<const RowRef> rows, std::string& line) {
    for (auto row = rows.begin(); row != rows.end() && line.size() < longest_record; ++row) {
        const std::string document = index.document(*row);
        const std::vector<Span> spans = spans_of(document);
        if (!spans.front().continues) break;
        line += line_from(spans.front().text, 0);
        if (spans.size() > 1 || spans.front().text.find('\n') != npos) break;
    }
}

}  // namespace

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
    const auto share_line = [&](const Record& a, const Record& b) { return line(a) == line(b); };
    records.erase(std::unique(records.begin(), records.end(), share_line), records.end());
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
    if (row_ != record.row) spans_ = spans_of(document_ = index_.document(record.row));
    row_ = record.row;
    const auto start_of = [&](const Span& span) -> size_t { return span.text.data() - document_.data(); };
    const auto after = std::ranges::upper_bound(spans_, record.offset, {}, start_of);
    const Span span = after == spans_.begin() ? Span() : *(after - 1);
    const size_t at = record.offset - start_of(span);
    AddressScanner scanner(at < span.text.size() ? line_from(span.text, at) : std::string_view());
    if (!scanner.next()) {
        throw DamageError(index_.folder() +
                          " is damaged: an address is not in the text where its index says");
    }

    std::string line = line_before(span, at) += line_from(span.text, at);
    const bool starts_earlier = span.continues && span.text.rfind('\n', at) == npos;
    const bool may_go_on = after == spans_.end() && span.text.find('\n', at) == npos;
    if (starts_earlier || may_go_on) {
        const std::vector<RowRef> rows = index_.rows_of(record.item);
        const auto here = std::ranges::find(rows, record.row);
        if (starts_earlier) prepend_earlier_parts(index_, {rows.begin(), here}, line);
        if (may_go_on) append_later_parts(index_, {here + 1, rows.end()}, line);
    }
    if (line.ends_with('\r')) line.pop_back();
    return {scanner.address(), line};
}

}  // namespace windrow
