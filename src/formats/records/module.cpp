#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/record_types.h"
#include "formats/records/formats.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {extract::types::xml_record, parse_xml_record},
        {extract::types::marc_record, parse_marc_record},
        {extract::types::marcxml_record, parse_marcxml_record},
        {extract::types::warc_record, parse_warc_record},
        {extract::types::json_record, parse_json_record},
        {extract::types::row_record, parse_row_record},
        {extract::types::text_record, parse_text_record},
        {extract::types::text_records, split_text},
        {extract::types::pubmed, split_xml},
        {extract::types::marcxml, split_xml},
        {extract::types::xml_records, split_xml},
        {extract::types::marc, split_marc},
        {extract::types::warc, split_warc},
        {extract::types::json_records, split_json},
        {extract::types::row_records, split_rows},
    });
    *formats = list;
}
