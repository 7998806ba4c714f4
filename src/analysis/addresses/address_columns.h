#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/addresses/column_names.h"

// The rules that tell an address in a dump from a password that looks like one.
// analysis/addresses/password_filter.h gathers the counts that they need. docs/dumps.md states them for
// users.
namespace windrow::analysis {

struct ColumnCounts {
    ColumnRole role = ColumnRole::unknown;
    /// Cells that are not empty or null. The other counts are among these.
    uint32_t filled = 0;
    uint32_t with_spaces = 0;
    uint32_t with_address = 0;
    /// Addresses in lower case with a usual ending.
    uint32_t typical = 0;
    /// Addresses with a rare ending, such as ".word", that the first address of their row does not share.
    uint32_t odd = 0;
    /// How many consecutive lines have had an address here.
    uint32_t streak = 0;

    bool is_mostly_addresses() const { return 2 * with_address > filled; }
};

/// The records of one shape in a text: lines with the same separator and number of fields, the rows of one
/// SQL table, or all JSON.
struct TableCounts {
    /// 0 for SQL and JSON, whose syntax leaves no doubt that they are records.
    char separator = 0;
    bool has_header = false;
    uint32_t rows = 0;
    std::vector<ColumnCounts> columns;
    /// The columns that are mostly addresses, as of the last call of count_address_columns.
    uint32_t address_columns = 0;

    void count_address_columns();
    /// Halves the counts that are large, so that a list which changes its layout is judged by its later rows.
    void decay();
};

/// Something in a text that has the form of an address.
struct AddressCandidate {
    std::string_view text;
    /// Null unless it lies in a field of a record.
    const TableCounts* table = nullptr;
    uint32_t column = 0;
    /// How many candidates come before it in its line, and how many are there in all.
    uint32_t place = 0;
    uint32_t in_line = 0;
    bool is_in_first_word = false;
    /// The candidate before it is in the same field, or in the one before.
    bool shares_field = false;
    bool follows_address_field = false;
    /// Only a colon and no space lies between it and the candidate before.
    bool follows_address_and_colon = false;
    /// It is one of many consecutive lines that have an address in this column.
    bool is_in_streak = false;
    /// As in "Ann <ann@example.org>".
    bool is_bracketed = false;
    bool follows_space = false;
    /// The job lists its domain.
    bool is_listed = false;
    bool has_domain_of_first = false;
};

/// What is known of the whole text.
struct TextCounts {
    std::string_view text;
    /// Not the blank ones.
    uint32_t lines = 0;
    /// The table that has most of the lines, if any has.
    const TableCounts* main_table = nullptr;
};

/// Rows that are enough to judge a column by.
constexpr uint32_t enough_rows = 8;

bool is_likely_password(const AddressCandidate& candidate, const TextCounts& counts);

}  // namespace windrow::analysis
