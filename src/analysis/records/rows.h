#pragma once

#include <string>
#include <string_view>
#include <vector>

// Tables as text: CSV with any of the separators below. Lines end in LF or CR LF.
namespace windrow::analysis {

constexpr std::string_view cell_separators = "\t,;|";

/// The size of the row that starts `text`, with its line end if it has one. A quoted cell may hold line
/// breaks, but a quote that is never properly closed is only a character.
size_t row_size(std::string_view text);

std::string_view without_line_end(std::string_view row);

/// Whether a line opens or closes a block of Markdown, as around data that was copied from a page or a chat.
bool is_fence(std::string_view line);

/// The cells, unquoted. A separator of 0 gives one cell.
std::vector<std::string> split_cells(std::string_view row, char separator);

struct TableShape {
    /// 0 if the text is no table.
    char separator = 0;
    size_t columns = 0;
    /// Rows above the first that has all the columns, blank ones aside.
    size_t title_rows = 0;
    /// How many of the first few rows have all the columns: at least two.
    size_t even_rows = 0;
    bool has_quoted_break = false;
};

/// Judges by the first rows. A space after each separator marks prose.
TableShape find_table_shape(std::string_view head);
/// The same for a text that the user has given as a list or table, where such spaces are only padding.
TableShape find_shape_of_given_table(std::string_view head);

}  // namespace windrow::analysis
