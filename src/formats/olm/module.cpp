#include "formats/sdk/format_module.h"

#include <array>

#include "formats/olm/olm.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({{"application/x-outlook-olm", olm::parse_olm}});
    *formats = list;
}
