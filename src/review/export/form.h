#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/image_style.h"
#include "review/export/load_fields.h"
#include "review/volume_style.h"

namespace windrow::review {

/// How a load file writes the path of a file in its volume.
enum class PathStyle : uint8_t {
    /// NATIVES/0001/WR-1.xls
    slash,
    /// NATIVES\0001\WR-1.xls
    backslash,
    /// .\VOL001\NATIVES\0001\WR-1.xls
    volume,
};

/// Words to stamp on the pages of the documents that have a tag, or on all pages if the tag is empty.
struct Legend {
    std::string tag;
    std::string text;
};

/// What a VolumeStyle means.
struct Form {
    /// Throws UsageError, which names the option that is wrong.
    explicit Form(const VolumeStyle& style);

    DateStyle dates;
    /// Nothing for a volume without page images.
    std::optional<ImageStyle> images;
    /// A query for the documents that go as natives in place of page images.
    std::string native_query;
    std::vector<Legend> legends;
    PathStyle paths;
    bool mail_as_msg;
    bool chats_as_rsmf;
};

}  // namespace windrow::review
