#pragma once

#include <optional>
#include <vector>

#include "formats/pdf/page_contents.h"

namespace windrow::formats {

/// The part of a page that only OCR can read.
struct Scan {
    fz_rect box;
    float dots_per_inch = 300;
    /// Other typed text is left out, as it is known already and may lie across what is not. The fonts last as
    /// long as the page's contents.
    std::vector<const fz_font*> shown_fonts = {};
};

std::optional<Scan> find_scan(const PageContents& page);

}  // namespace windrow::formats
