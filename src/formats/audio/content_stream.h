#pragma once

#include <taglib.h>
#include <tiostream.h>

#include <algorithm>
#include <string>

#include "model/content.h"
#include "model/status.h"

namespace windrow::formats {

/// An item's bytes, for TagLib to read. It takes only those that it asks for.
class ContentStream : public TagLib::IOStream {
  public:
#if TAGLIB_MAJOR_VERSION >= 2
    using Offset = TagLib::offset_t;
    using Start = TagLib::offset_t;
#else
    using Offset = long;
    using Start = unsigned long;
#endif

    /// TagLib goes by the extension of `name`, and by the bytes if it has none.
    ContentStream(const Content& content, const char* name) : content_(content), name_(name) {}

    // NOLINTBEGIN(readability-identifier-naming)
    TagLib::FileName name() const override {
        return name_;
    }
    bool readOnly() const override {
        return true;
    }
    bool isOpen() const override {
        return true;
    }
    Offset tell() const override {
        return at_;
    }
    Offset length() override {
        return static_cast<Offset>(content_.size());
    }

    void seek(Offset offset, Position from) override {
        at_ = std::max<Offset>(0, offset + (from == Beginning ? 0 : from == Current ? at_ : length()));
    }

    TagLib::ByteVector readBlock(size_t size) override {
        constexpr size_t largest = size_t{256} << 20;
        size = std::min<size_t>(size, length() - std::min(at_, length()));
        if (size > largest) throw Trouble(Status::limit, "one of its tags is over 256 MB");
        if (size == 0) return {};
        const std::string_view bytes = content_.read(at_, size, buffer_);
        at_ += static_cast<Offset>(size);
        return {bytes.data(), static_cast<unsigned>(size)};
    }

    void writeBlock(const TagLib::ByteVector& /*data*/) override {}
    void insert(const TagLib::ByteVector& /*data*/, Start /*start*/, size_t /*replace*/) override {}
    void removeBlock(Start /*start*/, size_t /*length*/) override {}
    void truncate(Offset /*length*/) override {}
    // NOLINTEND(readability-identifier-naming)

  private:
    const Content& content_;
    const char* name_;
    Offset at_ = 0;
    std::string buffer_;
};

}  // namespace windrow::formats
