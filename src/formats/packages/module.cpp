#include "formats/sdk/format_module.h"

#include <array>

#include "formats/packages/formats.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {"application/xml", parse_xml, refine_xml},
        {"application/vnd.ms-wordml", parse_flat_office},
        {"application/vnd.ms-xmlpackage", parse_flat_office},
        {"application/vnd.ms-spreadsheetml", parse_excel_2003},
        {"application/vnd.oasis.opendocument.flat", parse_flat_opendocument},
        {"application/vnd.oasis.opendocument.*", parse_opendocument},
        {"application/vnd.sun.xml.*", parse_opendocument},
        {"application/epub+zip", parse_epub},
        {"application/vnd.openxmlformats-officedocument.*", parse_ooxml},
        {"application/vnd.ms-word.*", parse_ooxml},
        {"application/vnd.ms-excel.*", parse_ooxml},
        {"application/vnd.ms-powerpoint.*", parse_ooxml},
        {"application/vnd.ms-visio.*", parse_ooxml},
        {"application/vnd.ms-xpsdocument", parse_ooxml},
    });
    *formats = list;
}
