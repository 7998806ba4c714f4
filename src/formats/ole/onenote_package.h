#pragma once

#include <functional>
#include <string_view>

namespace windrow::formats::ole {

/// Calls `take` with each set of properties and each attached file in a section that OneDrive or SharePoint
/// has packaged. Throws DamageError.
void for_each_packaged_object(std::string_view package,
                              const std::function<void(std::string_view bytes, bool is_file)>& take);

}  // namespace windrow::formats::ole
