#include "apps/known/nsrl.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "analysis/records/record_fields.h"
#include "apps/known/hash_sources.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"

namespace windrow::apps {
namespace {

constexpr size_t longest_statement = size_t{64} << 20;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) {
        return equal_ignoring_case(text.substr(0, start.size()), start);
    });
}

std::string_view without_leading_comments(std::string_view sql) {
    while ((sql = trim(sql)).starts_with("--") || sql.starts_with("/*")) {
        const std::string_view closer = sql[0] == '-' ? "\n" : "*/";
        const size_t end = sql.find(closer, 2);
        sql.remove_prefix(end == sql.npos ? sql.size() : end + closer.size());
    }
    return sql;
}

/// A delta may change only its own database.
int authorize(void* /*unused*/, int action, const char* name, const char* /*detail*/,
              const char* /*database*/, const char* /*trigger*/) {
    if (action == SQLITE_PRAGMA) return equal_ignoring_case(name, "table_info") ? SQLITE_OK : SQLITE_IGNORE;
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

/// Calls `take` with a function that gives each cell of a row. Returns false if SQLite fails.
template <class Take>
bool for_each_row(sqlite3* database, const std::string& query, Take take) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database, query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) return false;
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
    const auto cell = [&](size_t column) {
        const auto* text =
            reinterpret_cast<const char*>(sqlite3_column_text(prepared, static_cast<int>(column)));
        return text == nullptr ? std::string_view() : std::string_view(text);
    };
    int step = 0;
    while ((step = sqlite3_step(prepared)) == SQLITE_ROW) take(cell);
    return step == SQLITE_DONE;
}

bool execute(sqlite3* database, const std::string& sql) {
    return sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
}

}  // namespace

bool starts_sql_script(std::string_view line) {
    return starts_with_any(line, {"begin transaction", "begin;", "insert into ", "insert or ", "delete from ",
                                  "pragma ", "create table "}) ||
           (starts_with_any(line, {"update "}) && to_lower(line).find(" set ") != line.npos &&
            line.find('=') != line.npos);
}

void NsrlRelease::begin_delta(const std::string& path) {
    delta_ = path;
    unmatched_ = 0;
    if (changed_) return;
    changed_ = std::make_unique<ScratchDatabase>(base_, scratch_folder_);
    sqlite3_set_authorizer(changed_->connection(), authorize, nullptr);
}

void NsrlRelease::add_delta_line(std::string_view line, uint64_t number) {
    if (pending_.empty()) line_ = number;
    (pending_ += line) += '\n';
    if (line.find(';') != line.npos) run_pending();
    if (pending_.size() > longest_statement) fail_in_delta("the statement does not end");
}

void NsrlRelease::run_pending() {
    size_t start = 0;
    for (size_t end = 0; (end = pending_.find(';', end)) != pending_.npos;) {
        const std::string statement = pending_.substr(start, ++end - start);
        if (sqlite3_complete(statement.c_str()) == 0) continue;
        run(std::string(without_leading_comments(statement)));
        start = end;
    }
    pending_.erase(0, trim(std::string_view(pending_).substr(start)).empty() ? pending_.size() : start);
}

void NsrlRelease::run(const std::string& statement) {
    sqlite3* database = changed_->connection();
    // With no journal, nothing can be taken back.
    if (starts_with_any(statement, {"rollback"})) fail_in_delta("a delta cannot roll back");
    const bool inserts = starts_with_any(statement, {"insert ", "replace "});
    const bool alters = starts_with_any(statement, {"update ", "delete "});
    // A database that already has the row has had this delta before.
    constexpr std::string_view plain_insert = "insert into";
    const std::string sql = starts_with_any(statement, {plain_insert})
                                ? "INSERT OR IGNORE INTO" + statement.substr(plain_insert.size())
                                : statement;
    if (execute(database, sql)) {
        unmatched_ += alters && sqlite3_changes(database) == 0 ? 1 : 0;
        return;
    }
    const std::string cause = sqlite3_errmsg(database);
    // NIST's archive has the schema beside the delta.
    if (starts_with_any(statement, {"create "}) && cause.ends_with("already exists")) return;
    if (!base_.empty() || !cause.starts_with("no such ") || !(inserts || alters)) fail_in_delta(cause);
    if (alters) {
        ++unmatched_;
        return;
    }
    make_table_for(statement);
    if (!execute(database, sql)) fail_in_delta(sqlite3_errmsg(database));
}

/// Without its database, a delta's first INSERT tells the columns.
void NsrlRelease::make_table_for(std::string_view insert) {
    const std::vector<analysis::SqlTableHead> heads = analysis::find_sql_table_heads(insert);
    if (heads.empty()) return;
    std::vector<std::string> columns = heads[0].columns;
    std::string sql;
    if (!columns.empty()) {
        // The database's row numbers must not be taken for those of this table.
        if (std::ranges::count(columns, "rowid") == 0) columns.emplace_back("rowid");
        sql = R"(CREATE TABLE "{0}" ("{1}"); CREATE INDEX "{0}_rowid" ON "{0}" (rowid);)";
    } else if (heads[0].table == "file") {
        columns = {"sha256", "sha1", "md5", "crc32", "file_name", "file_size", "package_id"};
        sql = R"(CREATE TABLE "{0}" ("{1}");)";
    } else {
        fail_in_delta("the INSERT names no columns; give the delta's database before it");
    }
    sql += R"(CREATE INDEX "{0}_key" ON "{0}" ("{2}"))";
    execute(changed_->connection(),
            fmt::format(fmt::runtime(sql), heads[0].table, fmt::join(columns, R"(", ")"), columns[0]));
}

void NsrlRelease::end_delta() {
    if (!without_leading_comments(pending_).empty() || sqlite3_get_autocommit(changed_->connection()) == 0)
        throw Error(delta_ + " is cut short: its last statement or its COMMIT is missing");
    pending_.clear();
    if (unmatched_ == 0) return;
    print_diagnostic(fmt::format(
        "{}: {} found no row {}", delta_, format_count(unmatched_, "DELETE or UPDATE statement"),
        base_.empty() ? "to change, as the database that it updates is not given"
                      : fmt::format("in {}; give each delta after its own database, in order", base_)));
}

void NsrlRelease::fail_in_delta(std::string_view cause) const {
    changed_->rethrow_file_error();
    throw Error(fmt::format("{}:{}: cannot apply the delta{}: {}", delta_, line_,
                            base_.empty() ? "" : " to " + base_, cause));
}

uint64_t NsrlRelease::add_hashes(KnownSetWriter& set) {
    if (base_.empty() && !changed_) return 0;
    const std::string& path = base_.empty() ? delta_ : base_;
    Database unchanged(nullptr, sqlite3_close);
    sqlite3* database = changed_ ? changed_->connection() : nullptr;
    const auto check = [&](bool is_done) {
        if (is_done) return;
        if (changed_) changed_->rethrow_file_error();
        throw Error(fmt::format("cannot read {}: {}", path, sqlite3_errmsg(database)));
    };
    if (!changed_) {
        const int status =
            sqlite3_open_v2(canonical_path(path).c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
        unchanged.reset(database);
        check(status == SQLITE_OK);
    }

    // In the full database, FILE is a view of METADATA, and leaves out rows whose packages a delta alone
    // lacks.
    std::vector<std::string> columns;
    std::string_view table;
    for (const std::string_view each : {base_.empty() ? "METADATA" : "FILE", "FILE"}) {
        if (!columns.empty()) break;
        table = each;
        check(
            for_each_row(database,
                         fmt::format("SELECT lower(name) AS hash FROM pragma_table_info('{}') WHERE hash IN "
                                     "('sha256', 'sha1', 'md5') ORDER BY hash DESC",
                                     table),
                         [&](const auto& cell) { columns.emplace_back(cell(0)); }));
    }
    if (columns.empty() && base_.empty()) return 0;
    if (columns.empty())
        throw Error(path + " is not an NSRL database: it has no FILE table with sha256, sha1 or md5");

    const uint64_t before = set.added();
    uint64_t skipped = 0;
    const auto add_strongest = [&](const auto& cell) {
        for (size_t column = 0; column < columns.size(); ++column) {
            if (add_hex(cell(column), set)) return;
        }
        ++skipped;
    };
    check(for_each_row(database, fmt::format("SELECT {} FROM {}", fmt::join(columns, ", "), table),
                       add_strongest));
    if (set.added() == before && !base_.empty()) throw no_hashes_in(path);
    if (skipped > 0)
        print_diagnostic(fmt::format("{}: skipped {} without a hash", path, format_count(skipped, "row")));
    return skipped;
}

}  // namespace windrow::apps
