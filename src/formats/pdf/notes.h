#pragma once

#include <PDFDoc.h>

#include "formats/pdf/attachments.h"
#include "formats/sdk/description.h"

// The text of a PDF that is not drawn on its pages.
namespace windrow::formats {

void read_metadata(PDFDoc& document, Description& description);
/// Bookmarks, forms, and the files attached to the whole document.
void read_catalog(PDFDoc& document, Description& notes, Attachments& attachments);
void read_annotations(const Object& page, XRef& xref, Description& notes, Attachments& attachments);

}  // namespace windrow::formats
