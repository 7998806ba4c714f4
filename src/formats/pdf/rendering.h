#pragma once

#include <string>

#include "formats/pdf/document.h"
#include "formats/pdf/page_scan.h"

// Pages are counted from 0. Both functions keep what was drawn before any damage.
namespace windrow::formats {

struct Rendering {
    /// A PGM or PPM file.
    std::string image;
    bool is_damaged = false;
};

/// In grey, with all layers shown.
Rendering render_scan(PdfDocument& document, size_t page, const Scan& scan);

/// In colour, as a viewer shows the page, with this many pixels on its longer side.
Rendering render_page(PdfDocument& document, size_t page, int longer_side);

}  // namespace windrow::formats
