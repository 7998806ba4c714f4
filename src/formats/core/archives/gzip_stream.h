#pragma once

#include <zlib.h>

#include <array>
#include <string>
#include <string_view>

#include "model/content.h"
#include "model/status.h"

namespace windrow {

/// Inflates all members of a gzip file. libarchive would not check their CRCs.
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

    /// The name in the first member's header, once something is read.
    std::string_view stored_name() const { return name_.data(); }
    /// Whether anything but zeros follows the last member, once all is read.
    bool has_trailing_bytes() const { return has_trailing_bytes_; }

  private:
    bool refill();
    void find_next_member();

    const Content& content_;
    /// Of the first byte that zlib has not been given.
    uint64_t offset_ = 0;
    uint64_t member_offset_ = 0;
    std::string input_;
    std::string output_;
    z_stream stream_{};
    gz_header header_{};
    std::array<char, 1024> name_{};
    bool ended_ = false;
    bool has_trailing_bytes_ = false;
    Outcome outcome_;
};

}  // namespace windrow
