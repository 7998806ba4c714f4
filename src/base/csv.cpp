#include "base/csv.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::inline base {

std::string csv_line(const std::vector<std::string>& cells) {
    std::string line;
    for (const std::string& cell : cells) {
        if (&cell != &cells.front()) line += ',';
        if (std::ranges::all_of(cell, is_alphanumeric)) {
            line += cell;
            continue;
        }
        line += '"';
        if (is_space(cell[0]) || cell.find_first_of("=+-@") == 0) line += '\'';
        for (const char c : printable_text(cell)) line.append(c == '"' ? 2 : 1, c);
        line += '"';
    }
    return line += "\r\n";
}

}  // namespace windrow::inline base
