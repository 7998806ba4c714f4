#include "formats/family.h"

#include <array>

#include "formats/rtf/rtf.h"
#include "identify/file_types.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({{types::rtf, parse_rtf}});
    *formats = list;
}
