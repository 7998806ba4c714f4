#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// A split set is one container, at its first volume. The others are found by their numbering alone, never by
// a name that a document holds.
namespace windrow::inline model {

/// A set whose volumes are children of an item becomes one more child: its first volume's locator with this
/// bit.
constexpr uint64_t inner_set_bit = uint64_t{1} << 62;

using HasVolume = std::function<bool(const std::string& path)>;

/// Whether it is a regular file, and no link to one.
bool is_regular_file(const std::string& path);

/// Those that follow `path` without a gap in the numbering: a.002 after a.001, a.z02 after a.z01, a.EAA after
/// a.E99, a.part2.rar after a.part1.rar, a.r00 after a.rar, or a-s002.vmdk after a-s001.vmdk.
std::vector<std::string> volumes_after(std::string_view path, const HasVolume& exists = is_regular_file);

/// What the paths of all the set's volumes start with. Empty unless `first` is named as a first volume.
std::string_view prefix_of_set(std::string_view first);

/// The rest of the set, if `first` is named as a first volume. The set of a.z01 ends with a.zip.
std::vector<std::string> later_volumes(std::string_view first, const HasVolume& exists = is_regular_file);

}  // namespace windrow::inline model
