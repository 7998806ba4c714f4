#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "extract/charset/charset.h"
#include "formats/builtin/archives/gzip_stream.h"
#include "formats/sdk/forwarding_sink.h"
#include "model/sink.h"

namespace windrow::formats {

/// A record that must be held whole may be this long.
constexpr size_t longest_held = size_t{32} << 20;

/// One pass over a file of records, unpacked if it is gzip. Offsets count from the start of the whole.
class RecordFile {
  public:
    RecordFile(const Input& input, Sink& sink, std::string_view record_type);

    /// Call before any other: text in UTF-16 or the like then comes as UTF-8. Returns whether it is such.
    bool decode_if_wide();
    /// After damage, gzip goes on at its next member.
    void skip_damaged_members() { skips_members_ = true; }

    /// The bytes at hand lie from begin() to end().
    uint64_t begin() const { return begin_; }
    uint64_t end() const { return buffer_offset_ + buffer_.size(); }
    /// Valid until more is read.
    std::string_view bytes(uint64_t from, uint64_t to = UINT64_MAX) const;
    bool read_more();
    /// Whether the file reaches that far.
    bool read_to(uint64_t offset);
    /// Reads on until `needle` comes, at most to `limit`.
    std::optional<uint64_t> find(std::string_view needle, uint64_t from, uint64_t limit);
    void drop_to(uint64_t offset) { begin_ = offset; }

    /// Announces the record that starts at `locator`, after which the sink takes its bytes.
    void begin_record(uint64_t locator, std::string_view charset = {});
    /// Gives the bytes from begin() to `offset` as a record, and drops them.
    void give_record(uint64_t offset, const Outcome& outcome = {}, std::string_view charset = {});

    /// Throws the trouble of the file itself, if it has any.
    void finish() const;

  private:
    std::string_view pull();

    const Content& content_;
    Sink& sink_;
    std::string_view record_type_;
    std::optional<GzipStream> gzip_;
    std::optional<extract::Decoder> decoder_;
    bool skips_members_ = false;
    uint64_t content_offset_ = 0;
    std::string chunk_;
    bool has_ended_ = false;
    Outcome outcome_;

    std::string buffer_;
    uint64_t buffer_offset_ = 0;
    uint64_t begin_ = 0;
    uint64_t records_ = 0;
};

/// For the files that lie between records. A record's locator is its offset, so theirs are moved to lie
/// there.
class SinkAtOffset : public ForwardingSink {
  public:
    SinkAtOffset(Sink& sink, uint64_t offset) : ForwardingSink(sink), offset_(offset) {}

    void begin_child(const Child& child) override {
        Child moved = child;
        moved.locator += offset_;
        sink_.begin_child(moved);
    }

  private:
    uint64_t offset_;
};

/// A record's bytes, which may lie in `buffer`. Throws Trouble if they are too many.
std::string_view whole_record(const Content& content, std::string& buffer);

/// For a record whose length is not known, when it has passed the limit.
Outcome too_long();

}  // namespace windrow::formats
