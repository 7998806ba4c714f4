#include "index/format/column_writers.h"

#include <algorithm>
#include <bit>

#include "base/checksum.h"

namespace windrow::index {

size_t narrowest_size(uint64_t number) {
    return number == 0 ? 0 : std::bit_ceil(static_cast<size_t>(std::bit_width(number) + 7) / 8);
}

uint64_t NumberWriter::at(uint64_t row) const {
    uint64_t number = 0;
    std::copy_n(bytes_.data() + row * element_size_, element_size_, reinterpret_cast<char*>(&number));
    return number;
}

void NumberWriter::widen(uint64_t number) {
    const size_t size = narrowest_size(number);
    bytes_.resize(rows_ * size);
    // From the end, so that no number is overwritten before it has moved.
    for (uint64_t row = rows_; row-- > 0;) copy_bytes(bytes_of(at(row)).substr(0, size), &bytes_[row * size]);
    element_size_ = size;
    largest_ = UINT64_MAX >> (64 - 8 * size);
}

void NumberWriter::list(Column column, std::vector<Column>& columns) {
    // An enumeration is always stored, since its type holds the labels.
    if (element_size_ == 0 && !column.labels.empty()) widen(1);
    if (element_size_ == 0) return;
    column.bytes = {bytes_.data(), bytes_.size()};
    column.element_size = element_size_;
    columns.push_back(std::move(column));
}

void FixedWriter::fill_to(size_t size) {
    const size_t missing = size - bytes_.size();
    std::fill_n(bytes_.room_for(missing), missing, blank_);
    bytes_.extend(missing);
}

void FixedWriter::set(uint64_t row, std::string_view value) {
    if (bytes_.size() < row * value.size()) fill_to(row * value.size());
    copy_bytes(value, bytes_.room_for(value.size()));
    bytes_.extend(value.size());
}

void FixedWriter::list(Column column, uint64_t rows, std::vector<Column>& columns) {
    if (bytes_.size() == 0) return;
    fill_to(rows * column.element_size * std::max<size_t>(column.width, 1));
    column.bytes = {bytes_.data(), bytes_.size()};
    columns.push_back(std::move(column));
}

void StringWriter::add(std::string_view text) {
    if (!text.empty()) {
        copy_bytes(text, bytes_.room_for(text.size()));
        bytes_.extend(text.size());
    }
    offsets_.add(bytes_.size());
}

std::string_view StringWriter::at(uint64_t row) const {
    return {bytes_.data() + offsets_.at(row), bytes_.data() + offsets_.at(row + 1)};
}

void StringWriter::list(const std::string& name, std::vector<Column>& columns) {
    if (bytes_.size() == 0) return;
    offsets_.list({name + "_offsets"}, columns);
    columns.push_back({name + "_bytes", {bytes_.data(), bytes_.size()}});
}

void DictionaryWriter::add(std::string_view text) {
    if (text != last_ || values_.rows() == 0) {
        uint32_t& code = recent_[hash64(text) % recent_.size()];
        if (values_.rows() == 0 || values_.at(code) != text) {
            code = static_cast<uint32_t>(values_.rows());
            values_.add(text);
        }
        last_code_ = code;
        last_ = text;
    }
    codes_.add(last_code_);
}

void DictionaryWriter::list(const std::string& name, std::vector<Column>& columns) {
    codes_.list({name + "_codes"}, columns);
    values_.list(name + "_values", columns);
}

}  // namespace windrow::index
