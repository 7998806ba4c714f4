#pragma once

#include <zlib.h>

#include <string>
#include <string_view>

#include "model/content.h"

namespace windrow::formats {

constexpr std::string_view zlib_type = "application/zlib";

/// Inflates one stream of RFC 1950.
class ZlibStream {
  public:
    explicit ZlibStream(const Content& content);
    ZlibStream(const ZlibStream&) = delete;
    ZlibStream& operator=(const ZlibStream&) = delete;
    ~ZlibStream() { inflateEnd(&stream_); }

    /// The next bytes; none at the end. Throws Trouble once all before the damage is given.
    std::string_view read();
    /// How many of the content's bytes it has used.
    uint64_t position() const { return stream_.total_in; }

  private:
    const Content& content_;
    z_stream stream_{};
    int result_ = Z_OK;
    std::string input_;
    std::string output_;
};

/// Its header is too short to tell, so the sample must also inflate: to the stream's end, or for long.
bool starts_as_zlib(std::string_view sample);

}  // namespace windrow::formats
