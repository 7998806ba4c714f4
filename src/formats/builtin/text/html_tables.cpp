#include "formats/builtin/text/html_tables.h"

#include <algorithm>
#include <cstdlib>

namespace windrow::formats {
namespace {

/// These bound the time and memory. Cells beyond them are still read, but not kept in their columns.
constexpr size_t deepest_table = 64;
constexpr size_t most_spanned_columns = 256;

size_t span_of(const HtmlTag& cell, std::string_view attribute, int most) {
    if (cell.attributes.empty()) return 1;
    return std::clamp<long>(std::strtol(cell.attribute(attribute).c_str(), nullptr, 10), 1, most);
}

}  // namespace

void HtmlTables::take(const HtmlTag& tag) {
    const std::string_view name = tag.name;
    if (name == "table") {
        if (tag.is_end && !open_.empty()) open_.pop_back();
        if (!tag.is_end && open_.size() < deepest_table) open_.emplace_back();
    } else if (open_.empty()) {
        return;
    } else if (name == "tr") {
        open_.back().row = open_.back().column = 0;
        if (!tag.is_end) begin_row(open_.back());
    } else if (!tag.is_end && (name == "td" || name == "th")) {
        begin_cell(open_.back(), tag);
    }
}

void HtmlTables::begin_row(Table& table) {
    table.row = ++rows_;
    ++table.rows_begun;
    table.next_column = 0;
}

void HtmlTables::begin_cell(Table& table, const HtmlTag& tag) {
    // The HTML Standard's own bounds.
    constexpr int most_columns = 1000;
    constexpr int most_rows = 65534;
    if (table.row == 0) begin_row(table);
    std::vector<uint64_t>& spanned_to = table.spanned_to;
    size_t column = table.next_column;
    while (column < spanned_to.size() && spanned_to[column] >= table.rows_begun) ++column;
    table.column = column;
    table.next_column = column + span_of(tag, "colspan", most_columns);
    const size_t rows = span_of(tag, "rowspan", most_rows);
    for (; rows > 1 && column < std::min(table.next_column, most_spanned_columns); ++column) {
        spanned_to.resize(std::max(spanned_to.size(), column + 1));
        spanned_to[column] = table.rows_begun + rows - 1;
    }
}

}  // namespace windrow::formats
