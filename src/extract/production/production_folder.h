#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/source.h"

namespace windrow::extract {

/// The folder that holds a load file's production: the load file's own, or the one above if that is a
/// folder for load files, such as DATA.
std::string volume_of(const std::string& load_file);

/// Finds the files that a load file names. It follows no link, and never leaves the load file's folder, but
/// to go from one such as DATA to one such as NATIVES beside it.
class ProductionFolder {
  public:
    struct Found {
        /// Canonical.
        std::string path;
        /// From the load file's folder.
        std::string relative_path;
        FileSignature signature;
    };

    /// The path must be canonical.
    explicit ProductionFolder(std::string load_file);

    const std::string& load_file() const { return load_file_; }

    /// Only regular files are found.
    std::optional<Found> find(std::string_view written);
    /// Why the last call of find found nothing, such as "is missing".
    std::string_view problem() const { return problem_; }

    /// The OPT files that may list the load file's pages.
    std::vector<Found> find_page_lists();

  private:
    using Parts = std::vector<std::string_view>;

    /// A folder's names, by the hashes of their folded forms.
    using Listing = std::vector<std::pair<uint64_t, std::string>>;

    struct Entry {
        std::string path;
        FileSignature signature;
    };

    std::optional<Found> find_in_volume(const Parts& parts, size_t first);
    std::optional<Found> find_below(const std::string& top, const Parts& parts, size_t first);
    /// The name may have another letter case on disk.
    std::optional<Entry> find_entry(const std::string& folder, std::string_view name, uint32_t file_type);
    const Listing& listing_of(const std::string& folder);

    std::string load_file_;
    std::string folder_;
    std::string volume_;
    std::string_view problem_;

    /// From a folder's path as it is written to its true one.
    std::unordered_map<std::string, std::string> folders_;
    std::unordered_map<std::string, Listing> listings_;
    size_t names_listed_ = 0;
};

/// Whether a file is an Opticon list of pages, which only its name tells.
bool is_page_list(std::string_view path);

}  // namespace windrow::extract
