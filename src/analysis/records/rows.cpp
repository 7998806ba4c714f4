#include "analysis/records/rows.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_cell_edge(char c) {
    return c == ',' || c == ';' || c == '\t' || c == '|' || c == '\n' || c == '\r';
}

bool opens_cell(std::string_view row, size_t quote) {
    if (quote > 0 && row[quote - 1] == ' ') --quote;
    return quote == 0 || is_cell_edge(row[quote - 1]);
}

/// Just past the quote that closes the cell whose own opening quote is at `open`, or npos.
size_t quoted_cell_end(std::string_view text, size_t open) {
    for (size_t at = text.find('"', open + 1); at != npos; at = text.find('"', at + 1)) {
        const size_t next = text.find_first_not_of(' ', at + 1);
        if (next == npos || is_cell_edge(text[next])) return at + 1;
        if (text[at + 1] == '"') {
            // MySQL writes \" for a quote, so \"" may end a cell.
            const bool ends_escape = text[at - 1] == '\\' && at + 2 < text.size() && text[at + 2] == '\n';
            if (!ends_escape) ++at;
        } else if (text[at - 1] != '\\') {
            return npos;
        }
    }
    return npos;
}

size_t count_separators(std::string_view line) {
    return std::ranges::count_if(line, [](char c) { return c != '\r' && is_cell_edge(c); });
}

/// Two stray quotes, as in passwords, can look like one cell that holds all the rows between them.
bool are_rows_of_their_own(std::string_view lines) {
    constexpr size_t fewest = 8;
    const size_t separators = count_separators(lines.substr(0, lines.find('\n')));
    size_t all = 0;
    size_t alike = 0;
    for (size_t at = 0, end = 0; at < lines.size(); at = end + 1, ++all) {
        end = std::min(lines.find('\n', at), lines.size());
        alike += count_separators(lines.substr(at, end - at)) == separators ? 1 : 0;
    }
    return separators > 0 && all >= fewest && 4 * alike >= 3 * all;
}

struct RowCensus {
    std::array<size_t, cell_separators.size()> counts{};
    /// Prose puts a space after its commas, and source code starts lines with tabs or ends them with one ';'.
    std::array<bool, cell_separators.size()> is_prose{};
    bool has_break = false;
};

RowCensus take_census(std::string_view row, bool allows_padding) {
    RowCensus census{.has_break = row.find('\n') != npos};
    for (size_t at = 0; at < row.size(); ++at) {
        const char c = row[at];
        if (c == '"' && opens_cell(row, at)) {
            if (const size_t end = quoted_cell_end(row, at); end != npos) at = end - 1;
        }
        if (!is_cell_edge(c) || c == '\r' || c == '\n') continue;
        const size_t kind = cell_separators.find(c);
        const std::string_view rest = row.substr(at + 1);
        if ((at == 0 && (c == '\t' || c == '|')) ||
            (!allows_padding && rest.starts_with(' ') && !rest.starts_with(" \"")) ||
            (rest.empty() && census.counts[kind] == 0)) {
            census.is_prose[kind] = true;
        }
        ++census.counts[kind];
    }
    return census;
}

TableShape find_shape(std::string_view head, bool allows_padding) {
    constexpr size_t most_titles = 5;
    constexpr size_t most_rows = 12;
    std::array<RowCensus, most_rows> rows;
    size_t count = 0;
    while (!head.empty() && count < most_rows) {
        const std::string_view row = head.substr(0, row_size(head));
        head.remove_prefix(row.size());
        if (!trim(row).empty()) rows[count++] = take_census(without_line_end(row), allows_padding);
    }

    TableShape best;
    for (size_t kind = 0; kind < cell_separators.size(); ++kind) {
        for (size_t first = 0; first < std::min(count, most_titles + 1); ++first) {
            if (rows[first].counts[kind] == 0) continue;
            TableShape shape{cell_separators[kind], rows[first].counts[kind] + 1, first};
            for (size_t row = first; row < count; ++row) {
                if (rows[row].counts[kind] + 1 != shape.columns) continue;
                ++shape.even_rows;
                shape.has_quoted_break |= rows[row].has_break;
            }
            if (rows[first].is_prose[kind] && !shape.has_quoted_break) continue;
            const size_t quarters_needed = shape.has_quoted_break ? 2 : 3;
            const bool is_even =
                shape.even_rows >= 2 && 4 * shape.even_rows >= quarters_needed * (count - first);
            if (is_even && shape.even_rows > best.even_rows) best = shape;
        }
    }
    return best;
}

}  // namespace

size_t row_size(std::string_view text) {
    const auto line_end = [&](size_t from) { return std::min(text.find('\n', from), text.size() - 1) + 1; };
    const size_t first_line = line_end(0);
    size_t end = first_line;
    for (size_t at = 0; (at = text.substr(0, end).find('"', at)) != npos;) {
        const size_t cell_end = opens_cell(text, at) ? quoted_cell_end(text, at) : npos;
        at = cell_end == npos ? at + 1 : cell_end;
        if (at > end) end = line_end(at);
    }
    return end > first_line && are_rows_of_their_own(text.substr(0, end)) ? first_line : end;
}

std::string_view without_line_end(std::string_view row) {
    if (row.ends_with('\n')) row.remove_suffix(1);
    if (row.ends_with('\r')) row.remove_suffix(1);
    return row;
}

bool is_fence(std::string_view line) {
    line = trim(line);
    return line.starts_with("```") &&
           std::ranges::all_of(line.substr(3), [](char c) { return c == '`' || is_letter(c); });
}

std::vector<std::string> split_cells(std::string_view row, char separator) {
    row = without_line_end(row);
    std::vector<std::string> cells;
    for (size_t at = 0; at <= row.size();) {
        std::string& cell = cells.emplace_back();
        const size_t open = std::min(row.find_first_not_of(' ', at), row.size());
        const size_t close = row.substr(open).starts_with('"') ? quoted_cell_end(row, open) : npos;
        const size_t from = close == npos ? at : close;
        const size_t end = separator == 0 ? row.size() : std::min(row.find(separator, from), row.size());
        if (close == npos || !trim(row.substr(close, end - close)).empty()) {
            cell = row.substr(at, end - at);
        } else {
            for (size_t inner = open + 1; inner + 1 < close; ++inner) {
                const bool is_escape = row[inner] == '"' || (row[inner] == '\\' && row[inner + 2] != '"');
                if (inner + 2 < close && row[inner + 1] == '"' && is_escape) ++inner;
                cell += row[inner];
            }
        }
        at = end + 1;
    }
    return cells;
}

TableShape find_table_shape(std::string_view head) {
    return find_shape(head, false);
}

TableShape find_shape_of_given_table(std::string_view head) {
    if (const TableShape shape = find_shape(head, false); shape.separator != 0) return shape;
    const TableShape padded = find_shape(head, true);
    // Under a heading of one cell, lines such as "Lee, Ann" are one column.
    return padded.title_rows == 0 || padded.columns > 2 ? padded : TableShape();
}

}  // namespace windrow::analysis
