#include "formats/sdk/format_module.h"

#include <array>

#include "formats/chm/chm.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {"application/vnd.ms-htmlhelp", parse_chm},
    });
    *formats = list;
}
