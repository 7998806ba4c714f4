#pragma once

#include <PDFDoc.h>

#include <optional>
#include <string>

#include "formats/pdf/page_text.h"

namespace windrow {

/// The part of a page that only OCR can read, in the coordinates of PageText.
struct Scan {
    double left;
    double top;
    double right;
    double bottom;
    double dots_per_inch = 300;
    /// Typed text is otherwise left out, as it is known already and may lie across what is not.
    bool shows_text = false;
};

std::optional<Scan> find_scan(Page& page, const PageText& text);

/// As a PGM file.
std::string render(PDFDoc& document, Page& page, const Scan& scan);

}  // namespace windrow
