#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_source.h"
#include "base/error.h"

namespace windrow::index {

struct StoredFile;

/// A request to a server has failed. That says nothing about the index.
class RequestError : public Error {
  public:
    using Error::Error;
};

/// The files of an index in object storage, as they were when it was opened. Any thread may use it.
class RemoteFolder {
  public:
    virtual ~RemoteFolder() = default;

    /// Whether there is such a file or folder.
    virtual bool has(std::string_view name) const = 0;
    /// The files in a folder as the server has them now, sorted. `read` then goes by this list.
    virtual std::vector<std::string> list(std::string_view folder) const = 0;
    /// All of a small file that the manifest does not list. Nothing if there is no such file.
    virtual std::optional<std::string> read(std::string_view name) const = 0;
    /// Makes no request. Throws DamageError if the file is missing or has another size.
    virtual std::shared_ptr<const RemoteFile> open(const StoredFile& file) const = 0;
    /// Of the bytes that the server has now.
    virtual uint64_t checksum(const StoredFile& file) const = 0;
    /// See Folder::prefetch.
    virtual void prefetch(size_t count, const std::function<void(size_t)>& read) const = 0;

    /// Differs between two openings if any file does.
    virtual uint64_t version() const = 0;
    /// Whether opening it again may give another version. It asks the server.
    virtual bool may_be_outdated() const = 0;
};

/// Where an index's files lie: in a local folder, or in object storage. index/remote/open_folder.h makes
/// either from what a user gave.
class Folder {
  public:
    /// A local folder. Throws UsageError for a URL.
    Folder(std::string path);  // NOLINT(google-explicit-constructor): writers know only paths.
    Folder(std::string url, std::shared_ptr<const RemoteFolder> remote)
        : path_(std::move(url)), remote_(std::move(remote)) {}

    /// A path or URL.
    const std::string& path() const { return path_; }
    std::string path_of(std::string_view name) const { return join_path(path_, name); }
    /// Null for a local folder.
    const RemoteFolder* remote() const { return remote_.get(); }

    bool has(std::string_view name) const;
    /// As read_latest in base/shared_files.h.
    bool read_latest(std::string_view name, const std::function<void(const std::string&)>& parse) const;
    /// Throws DamageError if the file is missing or has another size.
    FileRef locate(const StoredFile& file) const;
    /// All of a small file. Throws DamageError unless its size and checksum are right.
    std::string read(const StoredFile& file) const;

    /// As MappingList::trim, for the files that `locate` has given.
    void trim_mappings() const;

    /// Fills the cache with what `read(0)` to `read(count - 1)` need, with their requests overlapping. For a
    /// local folder it does nothing.
    ///
    /// The calls are trial runs on the calling thread. One that needs bytes that have not arrived is
    /// unwound by an exception, and is repeated once they have. So `read` may change nothing but caches, and
    /// may not be run to its end at all. It may itself call `prefetch`.
    template <class Read>
    void prefetch(size_t count, const Read& read) const {
        if (remote_) remote_->prefetch(count, read);
    }

    /// The same for a few different reads.
    template <class... Reads>
    void prefetch_each(const Reads&... reads) const {
        prefetch(sizeof...(reads), [&](size_t wanted) {
            size_t number = 0;
            ((number++ == wanted ? void(reads()) : void()), ...);
        });
    }

  private:
    std::string path_;
    std::shared_ptr<const RemoteFolder> remote_;
    /// Only a local folder has one.
    std::shared_ptr<MappingList> mappings_;
};

}  // namespace windrow::index
