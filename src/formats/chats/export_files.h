#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/builtin/archives/zip_directory.h"
#include "formats/chats/spool.h"

namespace windrow::formats::chats {

/// The files of an export, by their paths within it. This class has none.
class ExportFiles {
  public:
    using Take = std::function<void(std::string_view)>;

    virtual ~ExportFiles() = default;

    /// Tells this state of the file from others. Empty if there is no such file.
    virtual std::string stamp(const std::string& /*path*/) { return {}; }
    /// Calls `take` with the bytes of a file that it has, in pieces, and says how that ended.
    virtual Outcome read(const std::string& /*path*/, const Take& /*take*/) { return {}; }
    /// Says that an item holds all of the file.
    virtual void note_used(const std::string& /*path*/) {}

    bool has(const std::string& path) { return !stamp(path).empty(); }
    /// The path of a file that a message names, from `folder`. Empty if the export lacks it.
    std::string find(std::string_view folder, std::string_view name);
    /// Puts a file's bytes in place of those that the spool holds.
    Outcome load(const std::string& path, Spool& spool);
};

/// Opens only regular files below its folder, and follows no link.
class FolderFiles : public ExportFiles {
  public:
    /// `folder` is canonical, and ends with a slash. If it is empty, there are no files.
    explicit FolderFiles(std::string_view folder) : folder_(folder) {}

    std::string stamp(const std::string& path) override;
    Outcome read(const std::string& path, const Take& take) override;

  private:
    std::string folder_;
};

class ZipFiles : public ExportFiles {
  public:
    explicit ZipFiles(const Content& content);

    std::string stamp(const std::string& path) override;
    Outcome read(const std::string& path, const Take& take) override;
    void note_used(const std::string& path) override;

    bool is_whole() const { return zip_.is_whole(); }
    /// Sorted. Of members with one path, only the first is a file here.
    std::vector<std::string> paths() const;
    bool is_used(const std::string& path) const { return is_used_[places_.at(path)]; }
    /// Where the headers of the used members lie, in rising order.
    std::vector<uint64_t> used_offsets() const;

  private:
    ZipDirectory zip_;
    std::unordered_map<std::string, size_t> places_;
    std::vector<bool> is_used_;
};

/// With its last slash; empty for a path without one.
inline std::string_view folder_of(std::string_view path) {
    return path.substr(0, path.rfind('/') + 1);
}

/// The folder around a folder, both with their last slashes.
inline std::string_view folder_above(std::string_view folder) {
    return folder_of(folder.substr(0, folder.size() - 1));
}

}  // namespace windrow::formats::chats
