#include "model/document.h"

#include <algorithm>

#include "base/simd.h"

namespace windrow::inline model {
namespace {

constexpr unsigned continues_bit = 0x80;

}  // namespace

void DocumentWriter::reset(const DocumentHeader& header) {
    bytes_ = bytes_of(header);
    text_start_ = bytes_.size();
}

void DocumentWriter::begin_span(Field field, bool continues) {
    bytes_ += static_cast<char>(static_cast<unsigned>(field) | (continues ? continues_bit : 0));
    bytes_.append(sizeof(uint32_t), '\0');
    text_start_ = bytes_.size();
}

void DocumentWriter::append(std::string_view text) {
    bytes_ += text;
    store_span_size();
}

void DocumentWriter::truncate_span(size_t size) {
    bytes_.resize(text_start_ + size);
    store_span_size();
}

void DocumentWriter::store_span_size() {
    const auto size = static_cast<uint32_t>(bytes_.size() - text_start_);
    std::memcpy(&bytes_[text_start_ - sizeof size], &size, sizeof size);
}

bool DocumentReader::next(Span& span) {
    if (in_.done()) return false;
    const auto tag = in_.fixed<uint8_t>();
    const auto field = static_cast<Field>(tag & ~continues_bit);
    // Schema::info checks the field's number.
    span = {field, (tag & continues_bit) != 0, in_.take(in_.fixed<uint32_t>())};
    return true;
}

std::string label_of(const Span& span, const Schema& schema) {
    const FieldInfo field = schema.info(span.field);
    if (span.continues || span.field == Field::body || !field.has(FieldInfo::shown)) return {};
    std::string label = std::string(field.name) + ": ";
    label[0] = static_cast<char>(label[0] - 'a' + 'A');
    return label;
}

void LineCounter::enter(const Span& span) {
    if (!takes_lines(schema_.info(span.field))) return;
    line_at(text_.size());
    if (!span.continues && !text_.empty() && !text_.ends_with('\n')) ++line_;
    text_ = span.text;
    counted_ = 0;
}

uint64_t LineCounter::line_at(size_t offset) {
    line_ += count_byte(text_.substr(0, offset).substr(counted_), '\n');
    counted_ = offset;
    return line_;
}

}  // namespace windrow::inline model
