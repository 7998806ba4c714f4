#include "formats/records/decimal_marks.h"

#include "analysis/records/record_paths.h"
#include "analysis/words/values.h"

namespace windrow::formats {
namespace {

constexpr std::string_view declaration_start = "decimal-marks=";
constexpr char either_mark = '?';
constexpr char no_mark = '-';

std::string column_key(const std::vector<std::string>& names, size_t index) {
    return index < names.size() ? analysis::fold_column_name(names[index]) : std::to_string(index + 1);
}

}  // namespace

void DecimalMarkCensus::add_row(const std::vector<std::string>& names,
                                const std::vector<std::string>& cells) {
    for (size_t at = 0; at < cells.size(); ++at) {
        const std::string& cell = cells[at];
        const char mark = analysis::evident_decimal_mark(cell);
        if (mark == 0) continue;
        Seen& column = by_column_[column_key(names, at)];
        (mark == ',' ? column.comma : column.point) = true;
        // In another column, "192.168.100.200" need not be a number.
        if (cell.find(mark) != cell.npos) (mark == ',' ? in_table_.comma : in_table_.point) = true;
    }
}

std::string DecimalMarkCensus::declaration(const std::vector<std::string>& names, size_t cells) const {
    const auto mark_of = [](const Seen& seen) {
        return seen.point && seen.comma ? either_mark : seen.comma ? ',' : '.';
    };
    // Spreadsheets part cells with ';' where the decimal mark is a comma, and with ',' where it is not.
    char usual = separator_ == ';' ? either_mark : no_mark;
    if (in_table_.point || in_table_.comma) usual = mark_of(in_table_);
    if (separator_ == ',' && usual == ',') usual = either_mark;

    std::string text(declaration_start);
    for (size_t at = 0; at < cells; ++at) {
        const auto column = by_column_.find(column_key(names, at));
        text += column == by_column_.end() ? usual : mark_of(column->second);
    }
    return text;
}

std::string_view declared_number_style(std::string_view declaration, size_t index) {
    index += declaration_start.size();
    if (!declaration.starts_with(declaration_start) || index >= declaration.size()) return {};
    switch (declaration[index]) {
        case '.': return analysis::styles::decimal_point;
        case ',': return analysis::styles::decimal_comma;
        case either_mark: return analysis::styles::either_mark;
        default: return {};
    }
}

}  // namespace windrow::formats
