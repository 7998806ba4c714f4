#pragma once

#include <string>
#include <string_view>

namespace windrow::ole {

/// The target of a hyperlink record.
std::string hyperlink_text(std::string_view record);

}  // namespace windrow::ole
