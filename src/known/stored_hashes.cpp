#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>
#include <vector>

#include "base/error.h"
#include "base/quantity.h"
#include "cull/copies.h"
#include "known/hash_sources.h"
#include "store/index.h"

namespace windrow {

uint64_t add_nsrl_database(const std::string& path, KnownSetWriter& set) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(canonical_path(path).c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
    const auto fail = [&] { return Error(fmt::format("cannot read {}: {}", path, sqlite3_errmsg(opened))); };
    if (status != SQLITE_OK) throw fail();
    const auto for_each_row = [&](const std::string& query, const auto& take) {
        sqlite3_stmt* prepared = nullptr;
        if (sqlite3_prepare_v2(opened, query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) throw fail();
        const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared,
                                                                                   sqlite3_finalize);
        const auto cell = [&](int column) {
            const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
            return text == nullptr ? std::string_view() : std::string_view(text);
        };
        for (int step = 0; (step = sqlite3_step(prepared)) != SQLITE_DONE; take(cell)) {
            if (step != SQLITE_ROW) throw fail();
        }
    };

    std::vector<std::string> columns;
    for_each_row(
        "SELECT lower(name) AS hash FROM pragma_table_info('FILE') WHERE hash IN ('sha256', 'sha1', 'md5') "
        "ORDER BY hash DESC",
        [&](const auto& cell) { columns.emplace_back(cell(0)); });
    if (columns.empty())
        throw Error(path + " is not an NSRL database: it has no FILE table with sha256, sha1 or md5");

    uint64_t skipped = 0;
    for_each_row(fmt::format("SELECT {} FROM FILE", fmt::join(columns, ", ")), [&](const auto& cell) {
        for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
            if (add_hex(cell(column), set)) return;
        }
        ++skipped;
    });
    if (skipped > 0)
        print_diagnostic(fmt::format("{}: skipped {} without a hash", path, format_count(skipped, "row")));
    return skipped;
}

void add_index(const std::string& path, KnownSetWriter& set) {
    const Index index(path);
    index.for_each_item([&](RowRef row) {
        if (const Item item = index.item(row); has_whole_bytes(item)) set.add(item.digests.sha256.bytes());
    });
}

}  // namespace windrow
