#pragma once

#include <string_view>
#include <vector>

#include "model/content.h"

namespace windrow::extract {

/// One of the PDFs that lie end to end in a file, or other bytes between two of them.
struct PdfPart {
    Slice range;
    bool is_pdf = true;
    /// Where each revision but the last ends, oldest first.
    std::vector<uint64_t> earlier_ends = {};
};

/// Most files have one part, and none has fewer. The first starts at its header, if that is in the first 1
/// KiB.
std::vector<PdfPart> find_pdf_parts(const Content& content);

/// Whether it is a PDF behind a few other bytes, as web servers and print spoolers leave it.
bool is_prefixed_pdf(const Content& content, std::string_view head);

}  // namespace windrow::extract
