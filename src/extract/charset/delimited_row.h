#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace windrow::extract {

/// How a load file marks its cells.
struct Delimiters {
    std::string_view separator;
    std::string_view quote;

    /// Concordance writes a line break as ®, and need not double a quote within a cell.
    bool is_concordance() const { return quote != "\"" || separator == "\x14"; }
};

/// The ways in which a line may be delimited, the likeliest first.
std::vector<Delimiters> possible_delimiters(std::string_view line);

/// Splits the row that starts `text` into unquoted, trimmed cells, and returns its size with its line end.
/// Returns 0 if the row may go on past the text, unless `is_last`. A quote that is never closed is only a
/// character. `cells` keeps its strings' memory from row to row.
size_t split_row(std::string_view text, bool is_last, const Delimiters& delimiters,
                 std::vector<std::string>& cells);

}  // namespace windrow::extract
