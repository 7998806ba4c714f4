#pragma once

#include <string>

#include "formats/builtin/text/html_tokenizer.h"

namespace windrow::formats {

/// CSS for those of a tag's styles that can neither hide text, move it off the page, nor name a file.
/// Backgrounds are left out, and so are the light colours that need one.
std::string safe_style(const HtmlTag& tag);

}  // namespace windrow::formats
