#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"
#include "formats/data/data.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {extract::types::json, parse_dump},
        {extract::types::json_lines, parse_dump},
        {extract::types::csv, parse_dump},
        {extract::types::tsv, parse_dump},
        {extract::sql_type, parse_dump},
        {extract::types::vcard, parse_card, refine_cards},
        {extract::types::calendar, parse_card, refine_cards},
        {vcard_list_type, parse_card_list},
        {calendar_list_type, parse_card_list},
    });
    *formats = list;
}
