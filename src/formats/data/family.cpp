#include "formats/sdk/family.h"

#include <array>

#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"
#include "formats/data/data.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({
        {types::json, parse_dump},
        {types::json_lines, parse_dump},
        {types::csv, parse_dump},
        {types::tsv, parse_dump},
        {sql_type, parse_dump},
        {types::vcard, parse_card, refine_cards},
        {types::calendar, parse_card, refine_cards},
        {vcard_list_type, parse_card_list},
        {calendar_list_type, parse_card_list},
    });
    *formats = list;
}
