#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Finds the fields of one record in an item's text, which holds a dump as record_marks.h describes. Broken
// syntax gives wrong bounds, never an error. All views point into the given text.
namespace windrow::analysis {

struct RecordField {
    /// Without the quotes and spaces around it.
    std::string_view text;
    /// In JSON, the name of the member that holds the value, and the value's place if that member is a list.
    std::string_view key = {};
    size_t list_index = 0;
};

/// The character that parts the fields of a line in a table or combo list, or 0 if it has one field.
/// `address` is the line's first address, or empty. `previous` is the separator of the line before.
char find_field_separator(std::string_view line, std::string_view address, char previous);

// Each of these appends to `fields`.
void split_delimited(std::string_view line, char separator, std::vector<RecordField>& fields);
/// `tuple` starts with its opening bracket.
void split_sql_tuple(std::string_view tuple, std::vector<RecordField>& fields);
/// Gives the strings, numbers and other scalars at any depth.
void split_json_values(std::string_view json, std::vector<RecordField>& fields);

/// The start of a statement that defines or fills a table.
struct SqlTableHead {
    enum class Verb : uint8_t { create, insert, copy };

    Verb verb;
    std::string table;
    /// Empty if the statement lists none. After a CREATE's columns come the first words of its constraints.
    std::vector<std::string> columns;
};

/// Those in the text between two records of SQL, in order and in lower case.
std::vector<SqlTableHead> find_sql_table_heads(std::string_view sql);

}  // namespace windrow::analysis
