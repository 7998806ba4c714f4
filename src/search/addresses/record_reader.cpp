#include "search/addresses/record_reader.h"

#include <algorithm>
#include <map>

#include "analysis/addresses/addresses.h"
#include "analysis/records/record_marks.h"
#include "base/error.h"
#include "base/simd.h"
#include "model/schema.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t page_size = size_t{8} << 10;
/// A line is followed into other parts until it is this long.
constexpr size_t longest_record = size_t{64} << 20;

std::vector<Span> spans_of(std::string_view document) {
    std::vector<Span> spans;
    DocumentReader reader(document);
    for (Span span; reader.next(span);) spans.push_back(span);
    return spans;
}

/// The rows of the item that this row is a part of, in order.
std::vector<RowRef> find_parts(const index::Index& index, RowRef row) {
    std::map<uint64_t, RowRef> numbered;
    index.for_each_entry(KeyRange::exactly(analysis::make_key(analysis::Space::parts, index.id(row).bytes())),
                         [&](const std::string&, RowRef part, const index::Posting& posting) {
                             numbered[posting.weight] = part;
                         });
    std::vector<RowRef> rows;
    rows.reserve(numbered.size());
    for (const auto& [number, part] : numbered) rows.push_back(part);
    return rows;
}

/// The unfinished line with which a part ends.
std::string line_ending_row(const index::Index& index, RowRef row, bool& starts_earlier) {
    starts_earlier = false;
    // Parts are nearly always cut at the end of a line.
    if (index.document(row, index.document_size(row) - 1) == "\n") return {};
    const std::string document = index.document(row);
    const Span last = spans_of(document).back();
    const size_t start = last.text.rfind('\n') + 1;
    starts_earlier = start == 0 && last.continues;
    return (start == 0 ? label_of(last, index.schema()) : std::string()) += last.text.substr(start);
}

void prepend_earlier_parts(const index::Index& index, RowRef row, std::string& line) {
    const std::vector<RowRef> rows = find_parts(index, row);
    bool starts_earlier = true;
    for (auto at = std::ranges::find(rows, row);
         starts_earlier && at != rows.begin() && line.size() < longest_record;)
        line.insert(0, line_ending_row(index, *--at, starts_earlier));
}

void append_later_parts(const index::Index& index, RowRef row, std::string& line) {
    const std::vector<RowRef> rows = find_parts(index, row);
    for (auto at = std::ranges::find(rows, row); at + 1 < rows.end() && line.size() < longest_record;) {
        const std::string document = index.document(*++at);
        const std::vector<Span> spans = spans_of(document);
        if (!spans.front().continues) break;
        const size_t end = spans.front().text.find('\n');
        line += spans.front().text.substr(0, end == npos ? end : end + 1);
        if (spans.size() > 1 || end != npos) break;
    }
}

}  // namespace

void RecordReader::open(RowRef row) {
    document_.resize(index_.document_size(row));
    has_page_.assign(document_.size() / page_size + 1, false);
    spans_.clear();
    row_ = row;
    const std::string_view document(document_.data(), document_.size());
    load(document.substr(0, sizeof(DocumentHeader)));
    next_spans_.emplace(document);
}

std::string_view RecordReader::load(std::string_view part) {
    const size_t begin = part.data() - document_.data();
    const size_t end = std::min(begin + part.size(), document_.size());
    for (size_t page = begin / page_size; page * page_size < end; ++page) {
        if (has_page_[page]) continue;
        copy_bytes(index_.document(*row_, page * page_size, (page + 1) * page_size),
                   &document_[page * page_size]);
        has_page_[page] = true;
    }
    return part;
}

const Span& RecordReader::span_at(uint64_t offset) {
    const char* byte = &document_[std::min<uint64_t>(offset, document_.size())];
    while (spans_.empty() || spans_.back().text.end() <= byte) {
        load({spans_.empty() ? &document_[sizeof(DocumentHeader)] : spans_.back().text.end(),
              span_header_size});
        if (!next_spans_->next(spans_.emplace_back()))
            throw DamageError(index_.folder() + " is damaged: its address index points past a text");
    }
    return *std::ranges::upper_bound(spans_, byte, {}, [](const Span& span) { return span.text.end(); });
}

std::string_view RecordReader::line_ending(std::string_view text) {
    for (size_t size = 256;; size *= 4) {
        const std::string_view tail = load(text.substr(text.size() - std::min(size, text.size())));
        const size_t start = tail.rfind('\n') + 1;
        if (start > 0 || size >= text.size()) return tail.substr(start);
    }
}

std::string_view RecordReader::line_starting(std::string_view text) {
    for (size_t size = 256;; size *= 4) {
        const size_t end = load(text.substr(0, size)).find('\n');
        if (end != npos || size >= text.size()) return text.substr(0, end == npos ? end : end + 1);
    }
}

RecordReader::Text RecordReader::read(const Record& record) {
    if (!index_.schema().text) return {record.address};
    if (row_ != record.row) open(record.row);
    const Span span = span_at(record.offset);
    const size_t at = std::min<size_t>(&document_[record.offset] - span.text.data(), span.text.size());
    std::string before(line_ending(span.text.substr(0, at)));
    std::string after(line_starting(span.text.substr(at)));
    analysis::AddressScanner scanner(after);
    if (!scanner.next())
        throw DamageError(index_.folder() +
                          " is damaged: an address is not in the text where its index says");
    Text text{std::string(scanner.address())};

    if (before.size() == at) {
        before.insert(0, label_of(span, index_.schema()));
        if (span.continues) prepend_earlier_parts(index_, record.row, before);
    }
    if (!after.ends_with('\n') && span.text.end() == document_.end())
        append_later_parts(index_, record.row, after);
    text.record = analysis::record_on_line(before += after);
    text.address_offset =
        text.record.size() - std::min(text.record.size(), analysis::record_on_line(after).size());
    return text;
}

}  // namespace windrow::search
