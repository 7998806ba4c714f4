#include "base/scratch.h"

#include <fmt/core.h>

#include "base/spawn.h"

namespace windrow::inline base {
namespace {

/// The kernel names an open file by its canonical path, and Windrow by the path that it was given.
struct ScratchNames {
    std::string given;
    std::string canonical;
};

/// Inside a function, so that the linker can leave it out of libwindrow.
ScratchNames& scratch_names() {
    static ScratchNames names;
    return names;
}

}  // namespace

ScratchError::ScratchError(std::string_view path, std::string_view cause)
    : Error(fmt::format("cannot read {}: {}", path, cause)) {}

void set_scratch_folder(const std::string& path) {
    scratch_names() = {path, canonical_path(path)};
}

bool is_in_scratch(std::string_view path) {
    const auto& [given, canonical] = scratch_names();
    return !given.empty() && (is_within(path, given) || is_within(path, canonical));
}

void check_writes(const File& file) {
    duplicate(file).close();
}

}  // namespace windrow::inline base
