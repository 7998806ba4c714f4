#include "formats/sdk/format_module.h"

#include <array>

#include "formats/revenge/formats.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {"application/vnd.wordperfect", parse_wordperfect},
        {"application/vnd.ms-works", parse_works},
        {"application/vnd.lotus-1-2-3", parse_works},
        {"application/x-quattro-pro", parse_works},
        {"application/x-mswrite", parse_works},
        {"application/vnd.visio", parse_visio},
        {"application/vnd.ms-publisher", parse_publisher},
        {"application/vnd.apple.iwork", parse_iwork},
        {"application/vnd.apple.keynote", parse_iwork},
    });
    *formats = list;
}
