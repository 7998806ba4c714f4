#pragma once

#include <optional>
#include <string_view>

#include "model/content.h"
#include "model/schema.h"

// Files of records: those that Windrow knows, and those that a schema says how to split.
namespace windrow::extract {

namespace types {
constexpr std::string_view pubmed = "application/x-pubmed+xml";
constexpr std::string_view marc = "application/marc";
constexpr std::string_view marcxml = "application/marcxml+xml";
constexpr std::string_view warc = "application/warc";
constexpr std::string_view xml_records = "application/x-records+xml";
constexpr std::string_view json_records = "application/x-records+json";
constexpr std::string_view row_records = "application/x-records+csv";

constexpr std::string_view text_records = "application/x-records+text";
constexpr std::string_view text_record = "application/x-text-record";
constexpr std::string_view xml_record = "application/x-xml-record";
constexpr std::string_view marc_record = "application/x-marc-record";
constexpr std::string_view marcxml_record = "application/x-marcxml-record";
constexpr std::string_view warc_record = "application/x-warc-record";
constexpr std::string_view json_record = "application/x-json-record";
constexpr std::string_view row_record = "application/x-row-record";
}  // namespace types

/// Whether a parent that declares this type has cut out one of its records.
bool is_record_type(std::string_view type);

/// The type of a file of records; else `type`, which is what its first bytes, `head`, say otherwise.
std::string_view with_records(std::string_view type, std::string_view head, const Content& content,
                              const Schema& schema);

/// Whether the type is that of a file of records.
bool holds_records(std::string_view type);

bool starts_with_marc_leader(std::string_view bytes);

/// A start or end tag, found by its name.
struct XmlTag {
    size_t begin;
    bool closes;
};

/// The tag, if the `size` bytes at `at` are the name of one, less any prefix.
std::optional<XmlTag> tag_named_at(std::string_view text, size_t at, size_t size);

}  // namespace windrow::extract
