#include "formats/pdf/page_scan.h"

#include <algorithm>

namespace windrow::formats {
namespace {

/// Stamps, page numbers and legends come to fewer characters than this.
constexpr size_t least_typed_page = 1000;
constexpr size_t least_outlined_text = 10;
/// Beside typed text, pictures that cover fewer square points are bullets and icons.
constexpr float least_area = 400;
/// Logos and signatures cover less of a page.
constexpr float least_large_share = 0.05F;

bool has_text_layer(const PageContents& page) {
    constexpr size_t least_characters = 50;
    constexpr float least_side = 20;
    const fz_rect& box = page.invisible_box;
    return page.invisible >= least_characters && std::min(box.x1 - box.x0, box.y1 - box.y0) >= least_side;
}

/// The large pictures that the page's text layer does not reach. One as wide as the page is a strip of the
/// scan.
std::vector<Picture> pictures_beside_text_layer(const PageContents& page) {
    std::vector<Picture> pictures = page.pictures;
    std::erase_if(pictures, [&](const Picture& picture) {
        return area_of(picture.box) < least_large_share * area_of(page.box) ||
               picture.box.x1 - picture.box.x0 > 0.9F * page.box.x1 ||
               fz_is_empty_rect(fz_intersect_rect(picture.box, page.invisible_box)) == 0;
    });
    return pictures;
}

std::optional<Scan> scan_of(const std::vector<Picture>& pictures, const PageContents& page) {
    if (pictures.empty()) return std::nullopt;
    Scan scan{pictures[0].box, 0};
    float share = 0;
    float largest_area = 0;
    for (const Picture& picture : pictures) {
        share += area_of(picture.box) / area_of(page.box);
        largest_area = std::max(largest_area, area_of(picture.box));
        scan.box = fz_union_rect(scan.box, picture.box);
        scan.dots_per_inch = std::max(scan.dots_per_inch, picture.dots_per_inch);
    }
    if (page.visible > 0 && largest_area <= least_area && share < 0.01F) return std::nullopt;
    // Inline images and those of annotations are mostly logos and signatures, where a page is full of text.
    if (page.visible >= least_typed_page && share < least_large_share &&
        std::ranges::all_of(pictures, &Picture::is_inline_or_annotation))
        return std::nullopt;
    // A masked picture can be much coarser than the mask that holds its text.
    scan.dots_per_inch = std::clamp(2 * scan.dots_per_inch, 200.0F, 300.0F);
    return scan;
}

}  // namespace

std::optional<Scan> find_scan(const PageContents& page) {
    if (has_text_layer(page)) return scan_of(pictures_beside_text_layer(page), page);
    Scan whole{page.box};
    for (const auto& [description, font] : page.fonts) {
        if (font.use.is_unreadable()) whole.shown_fonts.push_back(font.face());
    }
    if (!whole.shown_fonts.empty()) return whole;
    // Logos and charts have such shapes too.
    if (page.outlines >= least_outlined_text &&
        page.outlines * (page.visible < least_typed_page ? 4 : 1) > page.visible)
        return whole;
    return scan_of(page.pictures, page);
}

}  // namespace windrow::formats
