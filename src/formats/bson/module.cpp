#include "formats/sdk/format_module.h"

#include "extract/identify/bson_syntax.h"
#include "formats/bson/bson_file.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr Format list[] = {{extract::bson_type, parse_bson}, {mongodump_archive_type, parse_bson}};
    *formats = list;
}
