#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "index/format/versions.h"

// Format 2, which Windrow 0.2 to 0.4 wrote, stored its records by position. They are converted as they are
// read, and the files stay as they are until a job replaces them.
namespace windrow::index::format2 {

/// The tagged record that says the same as this file, or nothing if the file is not of format 2. Throws
/// DamageError.
std::optional<std::string> convert_record_file(FileKind kind, std::string_view bytes);

}  // namespace windrow::index::format2
