#pragma once

#include <functional>
#include <string_view>

namespace windrow::formats {

/// Calls `take` with the bytes of each text, table string, comment, chart label and sheet name in one of the
/// .iwa files that iWork has written since 2013. Throws DamageError.
void for_each_iwa_text(std::string_view file, const std::function<void(std::string_view)>& take);

}  // namespace windrow::formats
