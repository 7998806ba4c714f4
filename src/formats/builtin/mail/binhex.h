#pragma once

#include "extract/identify/encoded_text.h"
#include "formats/sdk/found_files.h"

namespace windrow::formats {

/// Decodes a file in BinHex 4.0 (RFC 1741), whose data starts `range`, and adds each fork that has bytes.
/// Returns where the data ends.
uint64_t read_binhex(extract::Window& window, Slice range, char line_end, FoundFiles& files);

}  // namespace windrow::formats
