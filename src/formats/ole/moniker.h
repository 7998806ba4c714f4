#pragma once

#include <string>
#include <string_view>

namespace windrow::formats::ole {

/// The paths, URLs and item names of the monikers anywhere in `bytes`, a line each. A moniker is how OLE
/// names what a link points to.
std::string moniker_text(std::string_view bytes);

/// The target of a hyperlink in a workbook or a drawing, from its class id on. Throws DamageError.
std::string hyperlink_target(std::string_view link);

}  // namespace windrow::formats::ole
