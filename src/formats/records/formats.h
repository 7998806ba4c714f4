#pragma once

#include "model/sink.h"

// A file's format only finds the bounds of its records, which is quick and lets any rank parse them. It also
// takes the file as gzip has packed it.
namespace windrow::formats {

void split_xml(const Input& input, Sink& sink);
void split_marc(const Input& input, Sink& sink);
void split_warc(const Input& input, Sink& sink);
void split_json(const Input& input, Sink& sink);
void split_rows(const Input& input, Sink& sink);

void parse_xml_record(const Input& input, Sink& sink);
void parse_marc_record(const Input& input, Sink& sink);
void parse_marcxml_record(const Input& input, Sink& sink);
void parse_warc_record(const Input& input, Sink& sink);
void parse_json_record(const Input& input, Sink& sink);
void parse_row_record(const Input& input, Sink& sink);
void parse_text_record(const Input& input, Sink& sink);
void split_text(const Input& input, Sink& sink);

}  // namespace windrow::formats
