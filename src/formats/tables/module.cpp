#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/file_types.h"
#include "formats/tables/tables.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {"application/vnd.sqlite3", parse_sqlite},
        {"application/x-sqlite3-wal", parse_sqlite_log},
        {extract::types::dbf, parse_dbf},
        {"application/x-msaccess", parse_access},
    });
    *formats = list;
}
