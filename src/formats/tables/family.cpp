#include "formats/family.h"

#include <array>

#include "formats/tables/tables.h"
#include "identify/file_types.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({
        {"application/vnd.sqlite3", parse_sqlite},
        {types::dbf, parse_dbf},
        {"application/x-msaccess", parse_access},
    });
    *formats = list;
}
