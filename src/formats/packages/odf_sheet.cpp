#include "formats/packages/odf_sheet.h"

#include "base/ascii.h"
#include "base/parsing.h"

namespace windrow::formats {
namespace {

bool is_hidden(const Element& row_or_column) {
    const std::string_view visibility = row_or_column["visibility"];
    return !visibility.empty() && visibility != "visible";
}

}  // namespace

uint64_t repeats_of(const Element& element, std::string_view attribute) {
    return std::max(number_in<uint32_t>(element[attribute]), 1U);
}

void OdfSheets::begin(const Element& table, bool is_hidden) {
    prose_.begin_sheet(table.text("name"), is_hidden);
    described_columns_ = row_ = 0;
}

void OdfSheets::add_column(const Element& column) {
    const uint64_t first = described_columns_;
    described_columns_ += repeats_of(column, "number-columns-repeated");
    if (is_hidden(column)) prose_.hide_columns(first, described_columns_ - 1);
}

void OdfSheets::begin_row(const Element& row) {
    column_ = 0;
    row_count_ = repeats_of(row, "number-rows-repeated");
    row_is_hidden_ = is_hidden(row);
    if (row_is_hidden_) prose_.flag(flags::hidden);
}

void OdfSheets::add_cell(std::string_view text, uint64_t count) {
    constexpr uint64_t repeats_per_cell = 16;
    const uint64_t column = std::exchange(column_, column_ + count);
    if (trim(text).empty()) return;
    spare_bytes_ += repeats_per_cell * (text.size() + 1);
    write(column, count, text);
    if (row_count_ > 1) cells_.push_back({column, count, std::string(text)});
}

void OdfSheets::end_row() {
    const uint64_t end = row_ + row_count_;
    while (!cells_.empty() && spare_bytes_ > 0 && ++row_ < end) {
        for (const Cell& cell : cells_) {
            if (may_repeat(cell.text)) write(cell.column, cell.count, cell.text);
        }
    }
    cells_.clear();
    row_ = end;
}

void OdfSheets::write(uint64_t column, uint64_t count, std::string_view text) {
    do {
        prose_.cell(row_, column++, text, row_is_hidden_);
    } while (--count > 0 && may_repeat(text));
}

bool OdfSheets::may_repeat(std::string_view text) {
    spare_bytes_ -= std::min<uint64_t>(spare_bytes_, text.size() + 1);
    return spare_bytes_ > 0;
}

}  // namespace windrow::formats
