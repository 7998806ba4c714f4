#include "formats/family.h"

#include <array>

#include "formats/data/data.h"
#include "formats/formats.h"
#include "identify/file_types.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({
        {types::json, parse_json},
        {types::json_lines, parse_json},
        {types::csv, parse_plain_text},
        {types::tsv, parse_plain_text},
        {types::vcard, parse_card, refine_cards},
        {types::calendar, parse_card, refine_cards},
        {vcard_list_type, parse_card_list},
        {calendar_list_type, parse_card_list},
    });
    *formats = list;
}
