#pragma once

#include "formats/pdf/attachments.h"
#include "formats/pdf/document.h"
#include "formats/sdk/description.h"

// The text of a PDF that is not drawn on its pages.
namespace windrow::formats {

void read_metadata(const PdfDocument& document, Description& description);
/// Bookmarks, forms, and the files attached to the whole document.
void read_catalog(const PdfDocument& document, Description& notes, Attachments& attachments);
void read_annotations(const Object& page, Description& notes, Attachments& attachments);

}  // namespace windrow::formats
