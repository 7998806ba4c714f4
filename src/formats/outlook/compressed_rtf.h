#pragma once

#include <string>
#include <string_view>

namespace windrow::formats::mapi {

/// Appends the RTF that a body in the form of [MS-OXRTFCP] holds. Throws Trouble or DamageError if the body
/// is damaged, after appending what it could.
void decompress_rtf(std::string_view stored, std::string& rtf);

}  // namespace windrow::formats::mapi
