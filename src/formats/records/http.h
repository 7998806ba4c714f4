#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "extract/identify/window.h"
#include "formats/builtin/archives/archive_reader.h"

namespace windrow::formats {

/// A first line and the headers below it, as HTTP and WARC both have them.
class HeaderBlock {
  public:
    /// No header block is longer.
    static constexpr size_t longest = size_t{256} << 10;

    HeaderBlock() = default;
    explicit HeaderBlock(std::string_view bytes);

    /// With its empty last line; 0 if that is missing.
    size_t size() const { return size_; }
    const std::string& first_line() const { return first_line_; }
    std::vector<std::string_view> find_all(std::string_view name) const;
    /// Empty if there is none.
    std::string_view find(std::string_view name) const;

  private:
    size_t size_ = 0;
    std::string first_line_;
    std::vector<std::pair<std::string, std::string>> headers_;
};

/// A reply's body without its chunks and its gzip, deflate or Brotli. Crawlers often undo these and leave the
/// headers as they were, so a body that does not start as they say is taken as it is.
ByteSource decoded_body(extract::Window& window, Slice body, const HeaderBlock& headers);

}  // namespace windrow::formats
