#include "index/format/versions.h"

#include <fmt/core.h>

#include "base/error.h"

namespace windrow::index {

void check_version(FileKind kind, uint64_t version, std::string_view path) {
    // Only Windrow 0.1 wrote a version before this.
    constexpr uint32_t oldest = 2;
    if (version < oldest) {
        throw Error(
            fmt::format("{} has format version {}, which this Windrow cannot read: index its sources again, "
                        "into a new folder",
                        path, version));
    }
    if (version > current_version(kind)) {
        throw Error(
            fmt::format("{} has format version {}, and this Windrow reads up to {}: use a newer release",
                        path, version, current_version(kind)));
    }
}

}  // namespace windrow::index
