#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pdf/mupdf.h"
#include "model/image_style.h"

// Lengths are in points, and y grows downwards.
namespace windrow::formats {

using Device = mupdf::Owned<fz_device, fz_drop_device>;
using Buffer = mupdf::Owned<fz_buffer, fz_drop_buffer>;

Buffer buffer_of(std::string_view bytes);

inline float width_of(fz_rect box) {
    return box.x1 - box.x0;
}

inline float height_of(fz_rect box) {
    return box.y1 - box.y0;
}

/// Upright.
fz_rect paper_box(Paper paper);
/// What the stamps take from the foot of a page, unless the legend has several lines.
constexpr float least_band_height = 36;

/// What goes on one page, before it is fitted and stamped.
struct Artwork {
    fz_rect box{};
    /// Returns false if a part of it is damaged, or else throws mupdf::Damage.
    std::function<bool(fz_device* device, fz_matrix transform)> draw;
    /// Whether it is enlarged to fill the page, which would only blur a small picture.
    bool fills_page = true;
};

/// The page's document must outlive the result.
Artwork artwork_of(mupdf::Owned<fz_page, fz_drop_page> page);

/// Runs `draw` into the device and closes that. False if some of it was lost.
bool draw_whole(const Artwork& artwork, const Device& device, fz_matrix transform);

/// The text that artwork shows, also outside its box.
class ShownText {
  public:
    explicit ShownText(const Artwork& artwork, fz_matrix transform = fz_identity);

    const std::vector<const fz_stext_line*>& lines() const { return lines_; }

  private:
    mupdf::Owned<fz_stext_page, fz_drop_stext_page> page_;
    std::vector<const fz_stext_line*> lines_;
};

std::string text_of(const fz_stext_line& line);
/// Whether all but its spaces lie in the box.
bool lies_within(const fz_stext_line& line, fz_rect box);

/// A document that MuPDF divides into pages itself.
class PagedDocument {
  public:
    /// HTML from html_pages.h, on pages of this size.
    PagedDocument(std::string_view html, fz_rect page);
    /// An XPS file.
    explicit PagedDocument(std::string_view xps);

    int page_count() const { return mupdf::call(fz_count_pages, document_.get()); }
    Artwork page(int number) const;

  private:
    void open(std::string_view bytes, const char* type);

    mupdf::Owned<fz_document, fz_drop_document> document_;
};

}  // namespace windrow::formats
