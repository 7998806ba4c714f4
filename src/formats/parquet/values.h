#pragma once

#include <string_view>

#include "formats/parquet/metadata.h"
#include "formats/sdk/json_rows.h"

namespace windrow::formats::parquet {

/// Writes a value, which ValueDecoder gave, as its column's logical type says.
void write_value(JsonRows& rows, const Node& column, std::string_view bytes);

}  // namespace windrow::formats::parquet
