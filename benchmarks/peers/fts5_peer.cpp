// SQLite FTS5: a contentless table with positions, filled in one transaction with no journal and no fsync.
#include <sqlite3.h>

#include <memory>
#include <optional>
#include <stdexcept>

#include "driver.h"

namespace peer {
namespace {

class Database {
  public:
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

    Database(const std::filesystem::path& index, int flags) {
        sqlite3* connection = nullptr;
        const int status = sqlite3_open_v2((index / "fts5.db").c_str(), &connection, flags, nullptr);
        connection_.reset(connection);
        check(status);
    }

    void execute(const char* sql) { check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr)); }

    Statement prepare(const char* sql) {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
        return {statement, sqlite3_finalize};
    }

    /// Returns the first column of the first row, or 0 if the statement yields no rows.
    std::int64_t run(const Statement& statement, const std::optional<std::string>& parameter = {}) {
        if (parameter) {
            check(sqlite3_bind_text64(statement.get(), 1, parameter->data(), parameter->size(), SQLITE_STATIC,
                                      SQLITE_UTF8));
        }
        const bool has_row = sqlite3_step(statement.get()) == SQLITE_ROW;
        const std::int64_t result = has_row ? sqlite3_column_int64(statement.get(), 0) : 0;
        check(sqlite3_reset(statement.get()));  // Repeats the error of a failed step.
        return result;
    }

  private:
    void check(int status) const {
        if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(connection_.get()));
    }

    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
};

}  // namespace

void build_index(const std::vector<std::filesystem::path>& files, const std::filesystem::path& index) {
    Database database(index, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    database.execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -262144;"
        "CREATE VIRTUAL TABLE documents USING fts5(body, content = '', detail = full); BEGIN");
    const auto insert = database.prepare("INSERT INTO documents(body) VALUES (?)");
    for (const auto& file : files) database.run(insert, read_file(file));
    database.execute("COMMIT");
}

std::int64_t count_hits(const std::filesystem::path& index, const std::string& phrase) {
    Database database(index, SQLITE_OPEN_READONLY);
    return database.run(database.prepare("SELECT count(*) FROM documents(?)"), '"' + phrase + '"');
}

std::int64_t count_documents(const std::filesystem::path& index) {
    Database database(index, SQLITE_OPEN_READONLY);
    return database.run(database.prepare("SELECT count(*) FROM documents_docsize"));
}

std::string library_version() {
    return sqlite3_libversion();
}

}  // namespace peer
