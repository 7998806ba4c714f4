#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Lists as people type them or save them from a spreadsheet, in any charset and with any line ends.
namespace windrow::extract {

struct ListRow {
    /// Where it starts, from 1.
    uint64_t line;
    /// As written, without its line end.
    std::string_view text;
    /// The file's, or 0 if it has one column.
    char separator;

    /// Unquoted and trimmed. In a file with one column, quotes stay unless a spreadsheet added them:
    /// `"a b" w/5 c` and `"a b"` are as typed, and `"""a b"" w/5 c"` gives the first of those.
    std::vector<std::string> cells() const;
};

/// Streams the bytes of a file, which may be a pipe, and unpacks it if it is gzip.
void for_each_chunk_of_file(const std::string& path, const std::function<void(std::string_view)>& take);

/// Streams the rows that hold anything, headings included. The file may be a pipe. Throws Error if it is not
/// text, as a workbook is not.
void for_each_list_row(const std::string& path, const std::function<void(const ListRow&)>& take);

}  // namespace windrow::extract
