#include "base/scratch.h"

#include <fmt/core.h>

#include "base/spawn.h"

namespace windrow::inline base {
namespace {

/// The kernel names an open file by its canonical path, and Windrow by the path that it was given.
std::string given_folder;
std::string canonical_folder;

}  // namespace

ScratchError::ScratchError(std::string_view path, std::string_view cause)
    : Error(fmt::format("cannot read {}: {}", path, cause)) {}

void set_scratch_folder(const std::string& path) {
    given_folder = path;
    canonical_folder = canonical_path(path);
}

bool is_in_scratch(std::string_view path) {
    return !given_folder.empty() && (is_within(path, given_folder) || is_within(path, canonical_folder));
}

void check_writes(const File& file) {
    duplicate(file).close();
}

}  // namespace windrow::inline base
