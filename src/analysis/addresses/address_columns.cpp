#include "analysis/addresses/address_columns.h"

#include <algorithm>

namespace windrow::analysis {
namespace {

/// Whether the lines of this shape are records, and not prose that happens to have as many commas.
bool is_table(const TableCounts& table, const TextCounts& counts) {
    if (table.separator == 0 || table.has_header) return true;
    const bool is_main = &table == counts.main_table;
    if (table.address_columns > 0) return is_main || table.rows >= enough_rows;
    return is_main && table.rows >= enough_rows && table.separator != ' ';
}

/// Without a column to judge by, only what stands just before it can tell.
bool is_password_in_prose(const AddressCandidate& candidate, const TextCounts& counts) {
    if (candidate.follows_address_and_colon && !candidate.is_listed) return true;
    const size_t at = candidate.text.data() - counts.text.data();
    return role_of_column(label_before(counts.text, at)) == ColumnRole::password;
}

bool is_list_of_recipients(const AddressCandidate& candidate) {
    return candidate.in_line > 2 && candidate.in_line == candidate.table->columns.size() &&
           candidate.table->separator != ':';
}

/// A password that holds the separator, or a line with another separator, gives a row of a rare shape. Such a
/// row has no more addresses than the usual rows have.
bool is_surplus_in_stray_row(const AddressCandidate& candidate, const TextCounts& counts) {
    constexpr uint32_t rarity = 4;
    const TableCounts& table = *candidate.table;
    const TableCounts* usual = counts.main_table;
    if (usual == nullptr || usual == &table || table.separator == 0 || table.has_header ||
        table.rows * rarity > usual->rows || !is_table(*usual, counts))
        return false;
    if (table.separator == '\t' && usual->separator == '\t') return false;
    if (candidate.column == 0 || candidate.is_in_streak || is_list_of_recipients(candidate)) return false;
    // Or else the rows have one more field, such as an address for recovery.
    const ColumnCounts& column = table.columns[candidate.column];
    const bool is_further_column = table.columns.size() > usual->columns.size() &&
                                   column.typical >= enough_rows && 2 * column.typical > column.filled;
    const bool is_in_sentence = !candidate.is_in_first_word && !candidate.follows_address_field;
    if (is_further_column || is_in_sentence) return false;
    if (usual->address_columns == 0) return table.separator == usual->separator;
    return candidate.place >= usual->address_columns && (table.separator != ' ' || candidate.place == 1);
}

/// For a column that is mostly addresses, after another such column. A few rows prove little.
bool is_password_in_short_column(const AddressCandidate& candidate, const ColumnCounts& column) {
    constexpr uint32_t fewest_rows = 3;
    const TableCounts& table = *candidate.table;
    if (candidate.place == 0 || candidate.is_listed || is_list_of_recipients(candidate)) return false;
    if (2 * column.odd > column.with_address && (column.filled < 2 * enough_rows || table.separator == ':'))
        return true;
    // With a header, the table has a row more than the column has cells.
    const bool is_bare_list = table.separator != 0 && table.rows < fewest_rows && table.rows == column.filled;
    return is_bare_list && candidate.follows_address_field && !candidate.has_domain_of_first &&
           (table.separator == ':' || table.separator == ' ' || !candidate.follows_space);
}

/// For a column in which at most half of the cells have an address.
bool is_password_in_mixed_column(const AddressCandidate& candidate, const ColumnCounts& column) {
    const TableCounts& table = *candidate.table;
    // Lists start with the login, which may be an address or a name. Joined lists may have it elsewhere.
    const bool is_login = candidate.column == 0 && table.separator != 0 &&
                          (candidate.in_line == 1 || table.address_columns == 0);
    if (is_login || (candidate.place == 0 && candidate.is_in_streak)) return false;
    constexpr uint32_t seldom = 5;
    return candidate.follows_address_field || column.typical < 2 || column.typical * seldom < column.filled;
}

}  // namespace

void TableCounts::count_address_columns() {
    address_columns = std::ranges::count_if(columns, [](const ColumnCounts& column) {
        return column.role != ColumnRole::password && column.is_mostly_addresses();
    });
}

void TableCounts::decay() {
    constexpr uint32_t large = 512;
    for (ColumnCounts& column : columns) {
        if (column.filled < large) continue;
        for (uint32_t* count :
             {&column.filled, &column.with_spaces, &column.with_address, &column.typical, &column.odd})
            *count /= 2;
    }
}

bool is_likely_password(const AddressCandidate& candidate, const TextCounts& counts) {
    if (candidate.table == nullptr) return !candidate.is_bracketed && is_password_in_prose(candidate, counts);
    const ColumnCounts& column = candidate.table->columns[candidate.column];
    if (column.role == ColumnRole::password) return true;
    if (candidate.is_bracketed) return false;
    if (candidate.shares_field && is_password_in_prose(candidate, counts)) return true;
    if (column.role != ColumnRole::unknown) return false;
    if (is_surplus_in_stray_row(candidate, counts)) return true;

    // Some lists put remarks after the password, as in "ann@example.org:secret | Plan = Gold".
    const bool is_free_text = 2 * column.with_spaces > column.filled &&
                              !(candidate.follows_address_field && candidate.is_in_first_word);
    if (is_free_text || !is_table(*candidate.table, counts)) return is_password_in_prose(candidate, counts);
    return column.is_mostly_addresses() ? is_password_in_short_column(candidate, column)
                                        : is_password_in_mixed_column(candidate, column);
}

}  // namespace windrow::analysis
