#pragma once

#include <string>
#include <string_view>

#include "formats/sdk/found_files.h"

namespace windrow::formats {

/// For a UTF-8 field that may hold plain text, HTML or a mixture: its text, and then the targets of its
/// links. Only whole references and well-formed tags of common elements are markup, so <ann@example.org>
/// and a<b stay, as do line ends. The files in data: URLs go to `files`; without it, their tags stay too.
std::string text_of_loose_html(std::string_view field, FoundFiles* files = nullptr);

}  // namespace windrow::formats
