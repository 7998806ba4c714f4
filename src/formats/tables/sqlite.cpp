#include <fmt/core.h>
#include <sqlite3.h>

#include <memory>
#include <vector>

#include "extract/charset/charset.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/blob.h"
#include "formats/tables/rows.h"
#include "formats/tables/sqlite_file.h"
#include "formats/tables/tables.h"

namespace windrow::formats {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

std::string quoted(std::string_view name) {
    std::string text = "\"";
    for (const char c : name) text.append(c == '"' ? 2 : 1, c);
    return text + '"';
}

std::string_view text_in(sqlite3_stmt* row, int column) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
    return {text, static_cast<size_t>(sqlite3_column_bytes(row, column))};
}

class DatabaseReader {
  public:
    DatabaseReader(const Input& input, Sink& sink) : input_(input), file_(input.content), sink_(sink) {}

    void read() {
        // Views and virtual tables have no pages of their own. The latter keep their rows in ordinary tables.
        std::vector<std::string> tables;
        for_each_row(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE "
            "'sqlite\\_%' ESCAPE '\\'",
            [&](sqlite3_stmt* row) { tables.emplace_back(text_in(row, 0)); });
        for (const std::string& table : tables) read_table(table);
        // A scan stops at the first damage, so the rows after it are read from the other end.
        for (Scan& scan : stopped_) {
            RowWriter rows(sink_);
            scan.query += " ORDER BY _rowid_ DESC";
            read_rows(scan, rows);
        }
        if (file_.is_cut()) failure_ = "the file is cut short";
        if (failure_.empty()) return;
        // Every corrupt item that gives nothing has its strings indexed.
        if (!tables.empty()) give_readable_strings(input_, sink_);
        throw Trouble(tables.empty() ? Status::corrupt : Status::partial,
                      "cannot read all of the database: " + failure_);
    }

  private:
    struct Scan {
        std::string table;
        std::string query;
        uint64_t rows = 0;
    };

    template <class Take>
    bool for_each_row(const std::string& query, Take take) {
        sqlite3_stmt* prepared = nullptr;
        int result = sqlite3_prepare_v2(file_.database(), query.c_str(), -1, &prepared, nullptr);
        const Statement statement(prepared, sqlite3_finalize);
        if (result == SQLITE_OK) {
            while ((result = sqlite3_step(prepared)) == SQLITE_ROW) take(prepared);
        }
        if (result != SQLITE_DONE && failure_.empty()) failure_ = sqlite3_errstr(result);
        return result == SQLITE_DONE;
    }

    void read_table(const std::string& table) {
        constexpr int computed_when_read = 2;
        RowWriter rows(sink_);
        rows.cell(extract::to_utf8(table));
        rows.end_row();
        std::string columns;
        for_each_row(fmt::format("PRAGMA table_xinfo({})", quoted(table)), [&](sqlite3_stmt* column) {
            if (sqlite3_column_int(column, 6) == computed_when_read) return;
            columns.append(columns.empty() ? "" : ",").append(quoted(text_in(column, 1)));
            rows.cell(extract::to_utf8(text_in(column, 1)));
        });
        rows.end_row();
        Scan scan{table, fmt::format("SELECT {} FROM {} NOT INDEXED", columns, quoted(table))};
        if (!read_rows(scan, rows)) stopped_.push_back(std::move(scan));
    }

    bool read_rows(Scan& scan, RowWriter& rows) {
        return for_each_row(scan.query, [&](sqlite3_stmt* row) {
            ++scan.rows;
            for (int column = 0; column < sqlite3_column_count(row); ++column) {
                const bool is_blob = sqlite3_column_type(row, column) == SQLITE_BLOB;
                rows.cell(is_blob ? read_blob(row, column, scan.table, scan.rows)
                                  : extract::to_utf8(text_in(row, column)));
            }
            rows.end_row();
        });
    }

    /// Returns its text, unless it is a file, which becomes a child.
    std::string read_blob(sqlite3_stmt* row, int column, std::string_view table, uint64_t number) {
        const auto* start = static_cast<const char*>(sqlite3_column_blob(row, column));
        const std::string_view bytes(start, sqlite3_column_bytes(row, column));
        if (const std::optional<std::string> text = text_of_blob(bytes, input_.settings->schema))
            return *text;
        sink_.begin_child(
            {++children_,
             extract::to_utf8(fmt::format("{}/{}-{}", table, sqlite3_column_name(row, column), number)),
             true});
        sink_.child_bytes(bytes);
        sink_.end_child({});
        return {};
    }

    const Input& input_;
    SqliteFile file_;
    Sink& sink_;
    std::vector<Scan> stopped_;
    uint64_t children_ = 0;
    std::string failure_;
};

}  // namespace

void parse_sqlite(const Input& input, Sink& sink) {
    DatabaseReader(input, sink).read();
}

}  // namespace windrow::formats
