// Rare formats. They are kept apart from the module revenge, so that it need not load their large libraries.
#include "formats/sdk/format_module.h"

#include <array>

#include "formats/vintage/formats.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {"application/x-powerpoint-legacy", parse_classic_mac},
        {"application/x-classic-mac-document", parse_classic_mac},
        {"image/x-pict", parse_classic_mac},
        {"application/x-staroffice", parse_star_office},
        {"application/x-palm-book", parse_old_ebook},
        {"application/x-sony-bbeb", parse_old_ebook},
        {"application/vnd.corel-draw", parse_corel_draw},
        {"image/x-cmx", parse_corel_exchange},
        {"application/vnd.quark.quarkxpress", parse_quark_xpress},
        {"image/x-wpg", parse_wordperfect_graphic},
        {"application/dca-rft", parse_ibm_dca},
    });
    *formats = list;
}
