#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/file_types.h"
#include "formats/rtf/rtf.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({{extract::types::rtf, parse_rtf}});
    *formats = list;
}
