#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/sink.h"

// Windows renames what it moves to the Recycle Bin, and notes the old name in an index file beside it. Since
// Vista, $I1A2B3C.txt is the index of $R1A2B3C.txt. Before, one INFO2 was that of Dc1.txt, Dc2.doc and so on.
namespace windrow::extract {

constexpr std::string_view recycle_index_type = "application/x-recycle-bin-index";
/// An INFO2 of this size lists 80,000 files.
constexpr uint64_t largest_recycle_index = uint64_t{64} << 20;
constexpr std::string_view recycled_flag = "recycled";
/// The property that holds the name that a file had. It is searched as a name too.
constexpr std::string_view original_name_property = "original_name";

struct RecycledFile {
    /// In UTF-8, as Windows wrote it.
    std::string original_path;
    /// In seconds since 1970.
    int64_t deleted = 0;
    /// Only INFO2 has it: the name in the bin without its extension, such as "Dc1".
    std::string stem = {};

    std::vector<FieldValue> properties() const;
};

bool starts_as_recycle_index(std::string_view head);
/// None if the bytes are no index.
std::vector<RecycledFile> read_recycle_index(std::string_view bytes);

/// The next two go by the path alone, whose parts are joined by '/'.
bool names_recycle_index(std::string_view path);

/// Where a file lies in a bin.
struct PlaceInBin {
    /// The path that its index file would have.
    std::string index;
    /// As in RecycledFile.
    std::string_view stem;
    /// For a file in a recycled folder, the way down from that, with its first '/'.
    std::string_view below;
};

/// The result points into the path.
std::optional<PlaceInBin> find_place_in_bin(std::string_view path);

/// The index files of one disk or archive.
class RecycleBins {
  public:
    void add_index(std::string_view path, std::string_view bytes);
    /// The flag and the properties of a recycled file; else none.
    std::vector<FieldValue> describe(std::string_view path) const;

  private:
    /// By the index's path and the stem, in lower case.
    std::map<std::string, RecycledFile> files_;
};

/// The same for a file whose bin was copied to a folder of this machine.
std::vector<FieldValue> describe_loose_recycled_file(const std::string& path);

}  // namespace windrow::extract
