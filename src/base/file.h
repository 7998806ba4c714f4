#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Every call here throws SystemError, with the path, when it fails.
namespace windrow::inline base {

/// An open file descriptor.
class File {
  public:
    File() = default;
    File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
    File(File&& other) noexcept { *this = std::move(other); }
    File& operator=(File&& other) noexcept;
    ~File();

    static File open(const std::string& path, int flags);
    static File open_to_read(const std::string& path);
    /// Creates or empties the file.
    static File create(const std::string& path);
    /// A file without a name, which vanishes with its last descriptor.
    static File create_unnamed(const std::string& folder);

    /// Fills `buffer` unless the file ends first. Returns the bytes read.
    size_t read_at(uint64_t offset, std::span<char> buffer) const;
    void write_at(uint64_t offset, std::string_view bytes) const;
    /// Writes, and sets the disk to work at once so that a later sync finds little to wait for.
    void write_behind(uint64_t offset, std::string_view bytes) const;
    /// Passes by the page cache if the place, size and memory are aligned as the file system wants them.
    void write_directly(uint64_t offset, std::string_view bytes) const;
    /// Frees the cache's pages of a range that will not be read again, so that a few serve again and again.
    /// It goes in large steps, and returns where the next call should begin.
    uint64_t forget(uint64_t begin, uint64_t end) const;
    void sync() const;
    /// Call it on every file that was written. A network file system may report a failed write or a full
    /// quota only here, and the destructor cannot pass that on.
    void close();
    /// Syncs and closes.
    void finish();
    uint64_t size() const;

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }
    const std::string& path() const { return path_; }

  private:
    int descriptor_ = -1;
    std::string path_;
};

/// A whole file, mapped for reading. For Windrow's own write-once files: a source may shrink under a map.
class MappedFile {
  public:
    explicit MappedFile(const std::string& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return bytes_; }

  private:
    std::string_view bytes_;
};

/// A private folder that goes, with all in it, when this does.
class TemporaryFolder {
  public:
    /// By default in the system's folder for such things.
    explicit TemporaryFolder(const std::string& parent = {});
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const;

  private:
    std::string path_;
};

std::string read_file(const std::string& path);
/// Creates or empties the file, writes it and closes it. It does not sync.
void write_file(const std::string& path, std::string_view bytes);
/// After a crash the file is as it was, or whole.
void replace_file(const std::string& path, std::string_view bytes);
/// Renames a synced file and syncs its folder.
void publish_file(const std::string& from, const std::string& to);
void sync_folder(const std::string& path);

bool path_exists(const std::string& path);
/// Other nodes may be making the same folders.
void make_folders(const std::string& path);
/// Removes a file, or a folder and all in it. It need not exist. A file that is still open stays on some
/// file systems under a name such as `.nfs0001`, until it is closed; its folder then stays too.
void remove_tree(const std::string& path);
/// The names in a folder, sorted; none if it does not exist.
std::vector<std::string> list_folder(const std::string& path);

/// Absolute, without links or dots. The last parts need not exist.
std::string canonical_path(const std::string& path);
std::string join_path(std::string_view folder, std::string_view name);
/// The root and `.` are their own parents.
std::string parent_folder(std::string_view path);
std::string_view base_name(std::string_view path);
/// Whether canonical `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);

/// The path of one of Windrow's own programs, which lie beside the running one.
std::string sibling_program(std::string_view name);

}  // namespace windrow::inline base
