#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <unordered_set>
#include <vector>

#include "base/checksum.h"
#include "extract/charset/charset.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/blob.h"
#include "formats/sdk/escapes.h"
#include "formats/tables/rows.h"
#include "formats/tables/sqlite_carver.h"
#include "formats/tables/sqlite_file.h"
#include "formats/tables/tables.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

std::string as_identifier(std::string_view name) {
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
        for (const std::string& table : tables) column_counts_.insert(columns_of(table).size());
        find_remnants();
        for (const std::string& table : tables) read_table(table);
        // A scan stops at the first damage, so the rows after it are read from the other end.
        for (Scan& scan : stopped_) {
            RowWriter rows(sink_, extract::to_utf8(scan.table));
            scan.query += " ORDER BY _rowid_ DESC";
            read_rows(scan, rows);
            rows.end();
        }
        write_definitions();
        write_remnants();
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

    std::vector<std::string> columns_of(const std::string& table) {
        constexpr int computed_when_read = 2;
        std::vector<std::string> names;
        for_each_row(fmt::format("PRAGMA table_xinfo({})", as_identifier(table)), [&](sqlite3_stmt* column) {
            if (sqlite3_column_int(column, 6) != computed_when_read) names.emplace_back(text_in(column, 1));
        });
        return names;
    }

    void read_table(const std::string& table) {
        RowWriter rows(sink_, extract::to_utf8(table));
        std::string columns;
        for (const std::string& name : columns_of(table)) {
            columns.append(columns.empty() ? "" : ",").append(as_identifier(name));
            rows.cell(extract::to_utf8(name));
        }
        rows.end_row();
        Scan scan{table, fmt::format("SELECT {} FROM {} NOT INDEXED", columns, as_identifier(table))};
        if (!read_rows(scan, rows)) stopped_.push_back(std::move(scan));
        rows.end();
    }

    /// Views and triggers, and the tables whose statements say more than their columns' names.
    void write_definitions() {
        std::string text;
        for_each_row("SELECT type, sql, name, tbl_name FROM sqlite_master WHERE sql IS NOT NULL",
                     [&](sqlite3_stmt* row) {
                         for (int column = 0; column < sqlite3_column_count(row); ++column)
                             note_live(text_in(row, column));
                         const std::string_view sql = text_in(row, 1);
                         const bool has_prose =
                             sql.find('\'') != npos || sql.find("--") != npos || sql.find("/*") != npos;
                         if (text_in(row, 0) == "view" || text_in(row, 0) == "trigger" || has_prose)
                             text.append(extract::to_utf8(sql)) += '\n';
                     });
        sink_.value(Field::body, text);
    }

    /// Free space also holds copies of rows that have only moved. So its texts are noted first, and those
    /// that the tables still have are struck off.
    void find_remnants() {
        constexpr size_t most_noted = size_t{4} << 20;
        carve_free_space(input_.content, column_counts_, [&](const SqliteCarver::Row& row) {
            for (const SqliteCarver::Cell& cell : row) {
                has_unnoted_remnants_ |= remnants_.size() == most_noted;
                if (!has_unnoted_remnants_ && !cell.is_number && !cell.text.empty())
                    remnants_.insert(hash64(cell.text));
            }
        });
    }

    void note_live(std::string_view text) {
        if (!remnants_.empty()) remnants_.erase(hash64(text));
    }

    void write_remnants() {
        if (remnants_.empty() && !has_unnoted_remnants_) return;
        RowWriter rows(sink_, std::nullopt);
        const auto is_gone = [&](const SqliteCarver::Cell& cell) {
            return remnants_.contains(hash64(cell.text));
        };
        carve_free_space(input_.content, column_counts_, [&](const SqliteCarver::Row& row) {
            if (!has_unnoted_remnants_ && std::ranges::none_of(row, is_gone)) return;
            for (const SqliteCarver::Cell& cell : row) rows.cell(unescaped(cell.text), Mark::deleted);
            rows.end_row();
        });
        rows.end();
        sink_.value(Field::flag, flags::hidden);
    }

    bool read_rows(Scan& scan, RowWriter& rows) {
        return for_each_row(scan.query, [&](sqlite3_stmt* row) {
            ++scan.rows;
            for (int column = 0; column < sqlite3_column_count(row); ++column) {
                const std::string text = sqlite3_column_type(row, column) == SQLITE_BLOB
                                             ? read_blob(row, column, scan.table, scan.rows)
                                             : extract::to_utf8(text_in(row, column));
                note_live(text);
                rows.cell(unescaped(text));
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
    std::set<size_t> column_counts_;
    /// The hashes of the texts in free space.
    std::unordered_set<uint64_t> remnants_;
    bool has_unnoted_remnants_ = false;
    uint64_t children_ = 0;
    std::string failure_;
};

}  // namespace

void parse_sqlite(const Input& input, Sink& sink) {
    DatabaseReader(input, sink).read();
}

}  // namespace windrow::formats
