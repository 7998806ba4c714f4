#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/page_requests.h"

namespace windrow::extract {

/// Writes a PDF in which each page is a picture under invisible words. So it holds nothing of the original
/// but what its pages show, and no date or id. It keeps no page in memory.
class SearchablePdf {
  public:
    using Output = std::function<void(std::string_view bytes)>;

    explicit SearchablePdf(Output output);

    void add(const pages::DrawnPage& page);
    void finish();

  private:
    /// Returns a reference to the object.
    std::string add_object(std::string_view text);
    std::string add_stream(std::string_view entries, std::string_view bytes);
    std::string add_packed_stream(std::string_view bytes);
    std::string add_font(const std::vector<int>& characters, size_t first);
    void write_object(size_t number, std::string_view text);
    void write(std::string_view bytes);

    Output output_;
    uint64_t size_ = 0;
    /// By number, from 1.
    std::vector<uint64_t> offsets_;
    /// The entries that all fonts share.
    std::string font_entries_;
    std::string page_references_;
    size_t pages_ = 0;
};

}  // namespace windrow::extract
