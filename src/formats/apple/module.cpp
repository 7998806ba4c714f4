#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/file_types.h"
#include "formats/apple/apple.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {extract::types::plist, parse_plist, refine_plist},
        {binary_plist_type, parse_plist, refine_plist},
        {webarchive_type, parse_webarchive},
        {"application/applefile", parse_apple_file},
    });
    *formats = list;
}
