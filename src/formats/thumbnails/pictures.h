#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// Makes the thumbnails of one item's pages, and gives them to the sink.
class Pictures {
  public:
    Pictures(Sink& sink, uint64_t most_pages) : sink_(sink), most_pages_(most_pages) {}

    bool wants_more() const { return pages_ < most_pages_; }
    /// Takes the pages of an image file, as far as they can be decoded.
    void add(std::string_view file);

  private:
    Sink& sink_;
    uint64_t most_pages_;
    uint64_t pages_ = 0;
};

void add_pdf_pages(const Input& input, Pictures& pictures);

/// The image file that a document's own program saved in it, if any.
std::string find_preview(const Content& document);

}  // namespace windrow::formats
