#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// What `path:`, `folder:` and `ext:` ask of an item's collection path.
namespace windrow::search {

/// For a name in lower case.
bool is_path_field(std::string_view name);

/// Folds case, and makes each separator a slash. That leaves "!/" after an item that holds the rest.
void fold_path(std::string& path);

/// The value of `path:` or `folder:`.
class PathPattern {
  public:
    explicit PathPattern(std::string_view value);

    /// Whether it starts with a slash, and so at the root.
    bool is_anchored() const { return is_anchored_; }

    /// Whether a folded path has the pattern's names in a row. A wildcard may take slashes too.
    bool fits_path(std::string_view path) const;
    /// The same for the folded path of a folder, which is empty or ends with a slash. A wildcard stays within
    /// one name, and ** stands for any number of folders.
    bool fits_folder(std::string_view folder) const;

  private:
    /// With `is_open`, more names may follow those that fit.
    bool fits_names(std::span<const std::string_view> names, bool is_open) const;

    bool is_anchored_ = false;
    /// It ends with "/.", which leaves out subfolders.
    bool is_shallow_ = false;
    std::vector<std::string> names_;
    /// For fits_path: one wildcard for the whole path.
    std::string whole_;
    /// Every path that fits has this in it.
    std::string literal_;
    mutable std::string plain_;
    mutable std::vector<std::string_view> pieces_;
};

/// The value of `ext:`.
class ExtensionPattern {
  public:
    explicit ExtensionPattern(std::string_view value);

    bool fits(std::string_view name) const;

  private:
    std::string text_;
    /// Such as 2 for tar.gz.
    size_t parts_;
};

}  // namespace windrow::search
