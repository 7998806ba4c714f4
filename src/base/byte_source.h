#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/file.h"

namespace windrow::inline base {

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

/// The bytes of one of an index's write-once files. A reader asks for each range that it uses and never for
/// the whole, so only this class knows that the file is mapped.
class ByteSource {
  public:
    enum class ReadAhead : uint8_t {
        by_system,
        /// The system would read megabytes for a look-up that needs kilobytes. Instead, `fetch` reads just
        /// what it is asked for, and ever more while the requests go on in order.
        by_fetch,
    };

    explicit ByteSource(std::string path, ReadAhead read_ahead = ReadAhead::by_system);

    const std::string& path() const { return path_; }
    uint64_t size() const { return file_.bytes().size(); }

    /// Throws DamageError if the range passes the end.
    Bytes read(uint64_t offset, uint64_t count) const {
        if (offset > size() || count > size() - offset) fail();
        return read_unchecked(offset, count);
    }

    /// For a range that the caller has checked.
    Bytes read_unchecked(uint64_t offset, uint64_t count) const {
        assert(offset <= size() && count <= size() - offset);
        return Bytes({file_.bytes().data() + offset, count});
    }

    template <class T>
    T read_value(uint64_t offset) const {
        return load<T>(read(offset, sizeof(T)).data());
    }

    /// Like `read`, for a block all of which is about to be used. Only one thread may call it.
    Bytes fetch(uint64_t offset, uint64_t count) const;

  private:
    [[noreturn]] void fail() const;

    std::string path_;
    MappedFile file_;
    mutable uint64_t fetched_begin_ = 0;
    mutable uint64_t fetched_end_ = 0;
};

}  // namespace windrow::inline base
