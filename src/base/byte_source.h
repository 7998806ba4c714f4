#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/file.h"

namespace windrow::inline base {

class MappingList;

/// A range of a ByteSource. It is valid as long as both this object and the source exist.
class Bytes {
  public:
    Bytes() = default;
    /// `owner` is null for bytes that the source itself keeps.
    explicit Bytes(std::string_view view, std::shared_ptr<const void> owner = nullptr)
        : view_(view), owner_(std::move(owner)) {}

    std::string_view view() const { return view_; }
    const char* data() const { return view_.data(); }
    size_t size() const { return view_.size(); }

  private:
    std::string_view view_;
    std::shared_ptr<const void> owner_;
};

/// A write-once file on a server. Any number of threads may use it. Ranges must lie within it.
class RemoteFile {
  public:
    virtual ~RemoteFile() = default;

    virtual uint64_t size() const = 0;
    virtual Bytes read(uint64_t offset, uint64_t count) const = 0;
    /// Asks for a range without waiting for it.
    virtual void prefetch(uint64_t offset, uint64_t count) const = 0;
};

/// What a ByteSource opens: a local path, or a remote file and its URL.
struct FileRef {
    // NOLINTNEXTLINE(google-explicit-constructor): a path alone names a local file.
    FileRef(std::string its_path, std::shared_ptr<const RemoteFile> its_remote = nullptr)
        : path(std::move(its_path)), remote(std::move(its_remote)) {}

    std::string path;
    std::shared_ptr<const RemoteFile> remote;
    /// If set, a local file is in this list while it is mapped.
    std::shared_ptr<MappingList> mappings;
};

/// The bytes of one of an index's write-once files. A reader asks for each range that it uses and never for
/// the whole, so only this class knows whether the file is mapped or remote.
class ByteSource {
  public:
    enum class ReadAhead : uint8_t {
        by_system,
        /// The system would read megabytes for a look-up that needs kilobytes. Instead, `fetch` reads just
        /// what it is asked for, and ever more while the requests go on in order.
        by_fetch,
    };

    explicit ByteSource(FileRef file, ReadAhead read_ahead = ReadAhead::by_system);
    ~ByteSource();

    const std::string& path() const { return path_; }
    uint64_t size() const { return size_; }
    bool is_remote() const { return remote_ != nullptr; }

    /// Throws DamageError if the range passes the end.
    Bytes read(uint64_t offset, uint64_t count) const {
        if (offset > size() || count > size() - offset) fail();
        return read_unchecked(offset, count);
    }

    /// For a range that the caller has checked.
    Bytes read_unchecked(uint64_t offset, uint64_t count) const {
        assert(offset <= size() && count <= size() - offset);
        if (is_remote()) [[unlikely]] {
            return remote_->read(offset, count);
        }
        return Bytes({mapped_ + offset, count});
    }

    /// As read_unchecked, for hot loops: a mapped file pays for no owner.
    template <class T>
    T read_value_unchecked(uint64_t offset) const {
        assert(offset <= size() && sizeof(T) <= size() - offset);
        if (is_remote()) [[unlikely]] {
            return read_remote_value<T>(offset);
        }
        return load<T>(mapped_ + offset);
    }

    template <class T>
    T read_value(uint64_t offset) const {
        if (offset > size() || sizeof(T) > size() - offset) fail();
        return read_value_unchecked<T>(offset);
    }

    /// Like `read`, for a block all of which is about to be used. Only one thread may call it.
    Bytes fetch(uint64_t offset, uint64_t count) const;

    /// Says that a range will soon be read, so that requests to a server overlap. A mapped file ignores it.
    void prefetch(uint64_t offset, uint64_t count) const;
    /// The same for a footer and the list before it, which take about one part in `parts` of the file.
    void prefetch_tail(uint64_t parts) const;

  private:
    template <class T>
    [[gnu::noinline]] T read_remote_value(uint64_t offset) const {
        return load<T>(remote_->read(offset, sizeof(T)).data());
    }

    [[noreturn]] void fail() const;

    std::string path_;
    std::shared_ptr<const RemoteFile> remote_;
    const char* mapped_ = nullptr;
    uint64_t size_ = 0;
    std::optional<MappedFile> file_;
    std::shared_ptr<MappingList> mappings_;
    mutable uint64_t fetched_begin_ = 0;
    mutable uint64_t fetched_end_ = 0;
};

}  // namespace windrow::inline base
