#pragma once

#include <cstdint>
#include <tuple>

namespace windrow::inline model {

/// A file's times as its disk, archive or image has them, in seconds since 1970. Zero stands for a time that
/// is not kept, as it does in most formats.
struct FileTimes {
    int64_t modified = 0;
    int64_t created = 0;
    int64_t accessed = 0;

    bool operator==(const FileTimes&) const = default;
    auto members() { return std::tie(modified, created, accessed); }
};

}  // namespace windrow::inline model
