#pragma once

#include <string>
#include <string_view>

#include "formats/parquet/metadata.h"

namespace windrow::formats::parquet {

/// Appends the `size` bytes that `packed` stands for. Throws DamageError.
void append_unpacked(std::string& out, std::string_view packed, Codec codec, uint64_t size);

}  // namespace windrow::formats::parquet
