#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "extract/sandbox/process.h"
#include "extract/walk/thumbnailer.h"
#include "model/parse_settings.h"

namespace windrow::extract {

struct ExtractSettings {
    uint64_t part_size = 0;
    uint64_t slice_size = 0;
    uint64_t depth = 0;
    /// All that lies below an item may total the first, plus the second times the item's size.
    uint64_t expansion = 0;
    uint64_t expansion_ratio = 0;
    /// The path of a set of known files, or empty.
    std::string known;
    ParserLimits parser;
    /// Without passwords or scratch until a rank adds them.
    ParseSettings formats;
    /// Off until a rank sets it.
    ThumbnailSettings thumbnails = {};

    auto members() {
        return std::tie(part_size, slice_size, depth, expansion, expansion_ratio, known, parser, formats);
    }
};

}  // namespace windrow::extract
