#include "pipeline/config/column_import.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/charset/load_table.h"
#include "index/tags/marks.h"
#include "search/syntax/clause.h"

namespace windrow::pipeline {
namespace {

constexpr auto id_keys = std::to_array<std::string_view>({"id", "itemid", "windrowid"});

/// Codes such as 007 would lose their zeros.
bool is_plain_number(const std::string& cell) {
    const std::optional<double> number = exact_number<double>(cell);
    return cell.empty() || (number && std::isfinite(*number) && !(cell[0] == '0' && is_digit(cell[1])));
}

/// Gives points to a column of numbers such as 0,5.
void settle_decimal_commas(std::vector<std::string>& cells, const std::string& name) {
    std::vector<std::string> with_points = cells;
    for (std::string& cell : with_points) std::ranges::replace(cell, ',', '.');
    if (with_points == cells || !std::ranges::all_of(with_points, is_plain_number)) return;
    const auto has_decimal_comma = [](const std::string& cell) {
        const size_t comma = cell.find(',');
        return comma != std::string::npos && (cell.size() - comma != 4 || cell.starts_with("0,"));
    };
    if (std::ranges::none_of(cells, has_decimal_comma))
        throw UsageError(fmt::format(
            "the commas in the column {} may mark decimals or thousands; write 1.234 or 1234", name));
    cells = std::move(with_points);
}

}  // namespace

void check_column_name(const std::string& name, const Schema& schema) {
    constexpr size_t longest = 40;
    const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '_'; };
    if (name.empty() || name.size() > longest || !is_letter(name[0]) ||
        !std::ranges::all_of(name, is_allowed))
        throw UsageError(
            fmt::format("`{}` cannot name a field: use up to {} letters, digits and _", name, longest));
    const auto own = std::ranges::find(schema.fields, name, &JobField::name);
    const bool replaces_annotation = own != schema.fields.end() && !own->annotator.empty() &&
                                     schema.find_field(name) >= Field::first_custom;
    if (!replaces_annotation &&
        (schema.find_field(name) || search::is_reserved_field(name) || name == "cluster"))
        throw UsageError(fmt::format("the index already has a field `{}`; choose another name", name));
}

ImportedColumns read_imported_columns(const index::Index& index, const std::string& path) {
    ImportedColumns table;
    std::vector<size_t> places;
    std::vector<ItemId> ids;
    std::vector<uint64_t> lines;
    size_t headings_seen = 0;
    const auto refuse = [&](uint64_t line, std::string_view problem) {
        throw UsageError(fmt::format("{}, line {}: {}; nothing was imported", path, line, problem));
    };
    extract::for_each_load_row(path, id_keys, [&](const extract::LoadRow& row) {
        if (!row.fault.empty()) refuse(row.line, "this row " + row.fault);
        for (; headings_seen < row.headings.size(); ++headings_seen) {
            // A data frame is saved with an unnamed column of row numbers.
            const std::string& heading = row.headings[headings_seen];
            if (heading.empty() || std::ranges::count(id_keys, extract::heading_key(heading)) > 0) continue;
            std::string name = to_lower(heading);
            std::ranges::replace_if(
                name, [](char c) { return c == ' ' || c == '-'; }, '_');
            check_column_name(name, index.schema());
            if (std::ranges::count(table.fields, name, &JobField::name) > 0)
                refuse(row.line, "two columns are called " + name);
            table.fields.push_back({name});
            table.cells.emplace_back(ids.size());
            places.push_back(headings_seen);
        }
        const std::optional<ItemId> id = ItemId::parse(row.find(id_keys));
        if (!id)
            refuse(row.line, fmt::format("`{}` is not an id, which has 32 hex digits", row.find(id_keys)));
        ids.push_back(id.value());
        lines.push_back(row.line);
        for (size_t field = 0; field < places.size(); ++field)
            table.cells[field].push_back(row.cells[places[field]]);
    });
    if (table.fields.empty()) throw UsageError(path + " has no rows with a value beside the id");

    std::set<RowRef> seen;
    for (const std::optional<RowRef>& item : index::find_items(index, ids)) {
        const size_t at = table.items.size();
        if (!item) refuse(lines[at], "the index has no item " + to_hex(ids[at].bytes()));
        if (!seen.insert(item.value()).second) refuse(lines[at], "an earlier row has the same id");
        table.items.push_back(item.value());
    }
    for (size_t field = 0; field < places.size(); ++field) {
        settle_decimal_commas(table.cells[field], table.fields[field].name);
        table.fields[field].type =
            std::ranges::all_of(table.cells[field], is_plain_number) ? "number" : "exact";
    }
    return table;
}

}  // namespace windrow::pipeline
