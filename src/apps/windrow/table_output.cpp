#include "apps/windrow/table_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "base/ascii.h"
#include "base/csv.h"
#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::apps {
namespace {

using Line = std::vector<std::string>;

std::vector<Line> lines_of(const Table& table, bool for_reading) {
    std::vector<Line> lines(1);
    for (const Table::Heading& heading : table.headings) lines[0].emplace_back(heading.title);
    for (const Table::Row& row : table.rows) {
        Line& line = lines.emplace_back();
        for (const Table::Cell& cell : std::span(row.cells).first(table.headings.size())) {
            if (const auto* count = std::get_if<uint64_t>(&cell)) {
                line.push_back(for_reading ? format_count(*count) : std::to_string(*count));
            } else {
                line.push_back(for_reading ? printable_line(std::get<std::string>(cell))
                                           : std::get<std::string>(cell));
            }
        }
    }
    return lines;
}

void print_aligned(const Table& table) {
    // A longer text pushes the rest of its own line aside.
    constexpr size_t widest = 50;
    const std::vector<Line> lines = lines_of(table, true);
    std::vector<size_t> widths(table.headings.size());
    std::vector<bool> holds_counts(widths.size());
    for (size_t column = 0; column < widths.size(); ++column) {
        for (const Line& line : lines) {
            const size_t width = std::ranges::count_if(line[column], std::not_fn(is_continuation_byte));
            widths[column] = std::max(widths[column], std::min(width, widest));
        }
        holds_counts[column] = std::ranges::any_of(table.rows, [&](const Table::Row& row) {
            return std::holds_alternative<uint64_t>(row.cells[column]);
        });
    }
    for (const Line& line : lines) {
        std::string text;
        for (size_t column = 0; column < line.size(); ++column) {
            text += holds_counts[column] ? fmt::format("  {:>{}}", line[column], widths[column])
                                         : fmt::format("  {:<{}}", line[column], widths[column]);
        }
        print_line(text.erase(text.find_last_not_of(' ') + 1));
    }
}

void print_objects(const Table& table) {
    JsonWriter json;
    for (const Table::Row& row : table.rows) {
        json.begin_object().key("section").string(row.section);
        for (size_t column = 0; column < table.headings.size(); ++column) {
            json.key(table.headings[column].key);
            const auto* count = std::get_if<uint64_t>(&row.cells[column]);
            count != nullptr ? json.number(*count)
                             : json.string_or_null(std::get<std::string>(row.cells[column]));
        }
        if (row.add_keys) row.add_keys(json);
        print_line(json.end_object().take());
    }
}

}  // namespace

void print_note(std::string_view line, ReportFormat format) {
    if (format == ReportFormat::table) print_line(line);
    if (format == ReportFormat::csv) print_diagnostic(trim(line));
}

void print_table(const Table& table, ReportFormat format) {
    if (format == ReportFormat::json) return print_objects(table);
    if (format == ReportFormat::table) return print_aligned(table);
    // Excel knows the encoding only by this.
    print(extract::utf8_mark);
    for (const Line& line : lines_of(table, false)) print(csv_line(line));
}

}  // namespace windrow::apps
