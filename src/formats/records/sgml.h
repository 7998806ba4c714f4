#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// Well-formed XML for a record in the SGML of test collections, which has no DTD. Open tags are closed with
/// their parents. Comments, attributes and unknown entities are dropped, and a stray < is text.
std::string sgml_as_xml(std::string_view record);

}  // namespace windrow::formats
