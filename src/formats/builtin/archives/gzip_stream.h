#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "model/content.h"
#include "model/status.h"

namespace windrow::formats {

/// Inflates all members of a gzip file. ISA-L is twice as fast as zlib, and libarchive would not check CRCs.
class GzipStream {
  public:
    explicit GzipStream(const Content& content);
    GzipStream(const GzipStream&) = delete;
    GzipStream& operator=(const GzipStream&) = delete;
    ~GzipStream();

    /// The next bytes; none at the end. Throws Trouble once all before the damage is given.
    std::string_view read();
    /// After trouble, goes on with the next member. False if there is none.
    bool skip_to_next_member();

    /// The name in the first member's header.
    std::string_view stored_name() const { return name_; }
    /// Whether anything but zeros follows the last member, once all is read.
    bool has_trailing_bytes() const { return has_trailing_bytes_; }

  private:
    struct Inflater;

    bool refill();
    void inflate();
    void start_member();
    void find_next_member();

    const Content& content_;
    /// Of the first byte that the inflater has not been given.
    uint64_t offset_ = 0;
    uint64_t member_offset_ = 0;
    std::string input_;
    std::string output_;
    std::unique_ptr<Inflater> inflater_;
    std::string name_;
    bool ended_ = false;
    bool has_trailing_bytes_ = false;
    Outcome outcome_;
};

}  // namespace windrow::formats
