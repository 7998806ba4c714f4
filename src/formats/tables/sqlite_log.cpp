#include <unordered_set>

#include "base/checksum.h"
#include "extract/identify/window.h"
#include "formats/sdk/escapes.h"
#include "formats/tables/rows.h"
#include "formats/tables/sqlite_carver.h"
#include "formats/tables/tables.h"

namespace windrow::formats {

void parse_sqlite_log(const Input& input, Sink& sink) {
    constexpr uint64_t header_size = 32;
    constexpr uint64_t frame_header_size = 24;
    constexpr size_t most_remembered = size_t{1} << 20;
    extract::Window window(input.content);
    const uint64_t page_size = number_at(window.first({}, header_size), 8, 4);
    if (page_size < 512 || page_size > 65536) throw Trouble(Status::corrupt, "its header is damaged");

    RowWriter rows(sink, std::nullopt);
    // Each change logs its whole page again.
    std::unordered_set<uint64_t> seen;
    SqliteCarver carver({page_size}, [&](const SqliteCarver::Row& row) {
        std::string cells;
        for (const SqliteCarver::Cell& cell : row) cells.append(cell.text) += '\0';
        if (seen.size() == most_remembered) seen.clear();
        if (!seen.insert(hash64(cells)).second) return;
        for (const SqliteCarver::Cell& cell : row) rows.cell(unescaped(cell.text));
        rows.end_row();
    });
    uint64_t at = header_size;
    for (; at + frame_header_size < window.size(); at += frame_header_size + page_size) {
        const std::string_view page = window.first({at + frame_header_size}, page_size);
        carver.carve(page, page[0]);
    }
    rows.end();
    if (at != window.size()) throw Trouble(Status::partial, "the log is cut short");
    if (carver.has_met_long_blob())
        throw Trouble(Status::partial, "only the readable strings of its large blobs are read");
}

}  // namespace windrow::formats
