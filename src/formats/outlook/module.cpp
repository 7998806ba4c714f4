#include "formats/sdk/format_module.h"

#include <array>

#include "formats/outlook/formats.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({{"application/vnd.ms-outlook-pst", mapi::parse_pst}});
    *formats = list;
}
