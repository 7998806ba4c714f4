#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "model/content.h"
#include "model/source.h"

namespace windrow::inline model {
class ServedFile;
}

namespace windrow::extract {

namespace s3 {
class Fetch;
class ObjectFile;
}  // namespace s3

/// A file or object, or a part of one.
struct ByteRange {
    /// A path or URL.
    std::string place;
    /// Of a whole one, what it is thought to be.
    uint64_t size = 0;
    /// Nothing for a whole one.
    std::optional<uint64_t> offset = {};

    bool operator==(const ByteRange&) const = default;
};

/// Opens paths and URLs alike, one at a time, and fetches small objects before they are needed.
class Opener {
  public:
    explicit Opener(std::string scratch);
    ~Opener();

    /// Announces a later call of open. Those that are passed over are forgotten.
    void expect(ByteRange extent);

    /// The bytes are in memory if they are few, and valid until the next call. Throws Trouble (unreadable) if
    /// the fault is this one's, and Error if it is the job's.
    Content open(const ByteRange& extent);
    /// A slice of a large object, which must still have that file signature when it is read. Earlier slices'
    /// blocks are kept.
    Content open_slice(const std::string& url, const FileSignature& signature, uint64_t end);
    /// Of the object last opened.
    const FileSignature& object_signature() const { return signature_; }

  private:
    struct Expected {
        ByteRange extent;
        std::unique_ptr<s3::Fetch> fetch;
    };

    Content open_file(const ByteRange& extent);
    Content open_object(const ByteRange& extent);
    std::unique_ptr<s3::Fetch> take_expected(const ByteRange& extent);
    void fetch_ahead();

    std::string scratch_;
    /// The first `started_` are on their way.
    std::deque<Expected> expected_;
    size_t started_ = 0;
    uint64_t bytes_started_ = 0;

    std::string buffer_;
    FileSignature signature_;
    File file_;
    std::unique_ptr<ServedFile> part_of_file_;
    std::unique_ptr<s3::ObjectFile> object_;
};

}  // namespace windrow::extract
