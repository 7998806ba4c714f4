#include "formats/sdk/family.h"

#include <array>

#include "extract/identify/record_types.h"
#include "formats/records/formats.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({
        {types::xml_record, parse_xml_record},
        {types::marc_record, parse_marc_record},
        {types::marcxml_record, parse_marcxml_record},
        {types::warc_record, parse_warc_record},
        {types::json_record, parse_json_record},
        {types::row_record, parse_row_record},
        {types::pubmed, split_xml},
        {types::marcxml, split_xml},
        {types::xml_records, split_xml},
        {types::marc, split_marc},
        {types::warc, split_warc},
        {types::json_records, split_json},
        {types::row_records, split_rows},
    });
    *formats = list;
}
