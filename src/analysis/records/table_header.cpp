#include "analysis/records/table_header.h"

#include <algorithm>
#include <set>

#include "analysis/records/record_paths.h"
#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "model/schema.h"

namespace windrow::analysis {

TableHeader find_table_header(std::string_view head, const Schema& schema) {
    constexpr size_t most_title_rows = 20;
    const TableShape shape = find_shape_of_given_table(head);
    TableHeader best{shape.separator, shape.title_rows};
    constexpr size_t fewest_rows = 4;
    best.is_padded_table = shape.even_rows >= fewest_rows && find_table_shape(head).separator == 0;
    std::set<std::string> wanted;
    for (const JobField& field : schema.fields) {
        for (const std::string& column : field.column) {
            if (!column_number(column)) wanted.insert(fold_column_name(column));
        }
    }
    const std::string separators = shape.separator + std::string(cell_separators);
    std::ptrdiff_t most = 0;
    for (size_t number = 0; number <= most_title_rows && !head.empty();) {
        const std::string_view row = head.substr(0, row_size(head));
        head.remove_prefix(row.size());
        if (trim(row).empty()) continue;
        for (const char separator : separators) {
            const std::vector<std::string> cells = split_cells(without_line_end(row), separator);
            const std::ptrdiff_t found = std::ranges::count_if(
                cells, [&](const std::string& cell) { return wanted.contains(fold_column_name(cell)); });
            // A line of prose may be just such a word.
            if (found <= most || (cells.size() == 1 && number > 0)) continue;
            most = found;
            best = {separator, number, true};
        }
        ++number;
    }
    return best;
}

}  // namespace windrow::analysis
