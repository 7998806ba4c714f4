#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/item.h"

// An item as the library protocols describe it.
namespace windrow::apps {

struct DublinCoreElement {
    /// Such as "title".
    std::string_view name;
    std::string text;
};

using DublinCore = std::vector<DublinCoreElement>;

/// Spells out the bytes and characters that XML cannot hold.
std::string fit_for_xml(std::string_view text);
/// For an element's text or an attribute's value.
std::string escape_xml(std::string_view text);
/// Nothing for an empty text.
std::string xml_element(std::string_view name, std::string_view text);

DublinCore describe_item(const Item& item, std::string_view description);

std::string to_sru_xml(const DublinCore& record);
std::string to_oai_xml(const DublinCore& record);
/// A line for each element.
std::string to_plain_text(const DublinCore& record);
/// MARC 21 in ISO 2709 and UTF-8.
std::string to_marc(const DublinCore& record);

}  // namespace windrow::apps
