#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"

namespace windrow::apps {

enum class ReportFormat : uint8_t { table, csv, json };

struct Table {
    struct Heading {
        /// For JSON.
        std::string_view key;
        std::string_view title;
    };
    /// A count or a text. An empty text is null.
    using Cell = std::variant<std::string, uint64_t>;

    struct Row {
        /// For JSON.
        std::string_view section;
        /// Those without a heading are not printed.
        std::vector<Cell> cells;
        /// Adds keys that only JSON has room for.
        std::function<void(JsonWriter&)> add_keys = {};
    };

    std::vector<Heading> headings;
    std::vector<Row> rows = {};
};

void print_table(const Table& table, ReportFormat format);
/// A line under a table. A spreadsheet gets the one table alone, so with CSV it goes to standard error. JSON
/// has keys instead.
void print_note(std::string_view line, ReportFormat format);

}  // namespace windrow::apps
