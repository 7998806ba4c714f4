#pragma once

#include <string>
#include <string_view>

#include "formats/ole/biff.h"

namespace windrow::formats::ole {

/// The target of a hyperlink record.
std::string hyperlink_text(std::string_view record);
/// The titles and texts of a validation's prompt and error, and any list of values that it allows.
std::string validation_text(BiffReader& record);

}  // namespace windrow::formats::ole
