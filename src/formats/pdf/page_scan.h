#pragma once

#include <PDFDoc.h>

#include <optional>
#include <string>

#include "formats/pdf/page_text.h"

namespace windrow::formats {

/// The part of a page that only OCR can read, in points from the top left of its media box as it is shown.
struct Scan {
    double left;
    double top;
    double right;
    double bottom;
    double dots_per_inch = 300;
    /// Other typed text is left out, as it is known already and may lie across what is not.
    std::vector<Ref> shown_fonts = {};
};

std::optional<Scan> find_scan(Page& page, const PageText& text);

/// As a PGM file.
std::string render(PDFDoc& document, Page& page, const Scan& scan);

}  // namespace windrow::formats
