#pragma once

#include <unordered_map>

#include "formats/pdf/document.h"
#include "formats/pdf/page_contents.h"

namespace windrow::formats {

/// Follows the drawing operators of pages, for their text and the places of their pictures.
///
/// MuPDF parses the operators and loads the fonts. Its own devices are not used, because they load every
/// picture and colour space, measure every glyph's outline, and before MuPDF 1.22 are not told of
/// /ActualText.
class Interpreter {
  public:
    explicit Interpreter(const PdfDocument& document);

    /// Reads all layers, the annotations' appearances, and what lies off the page.
    PageContents read(const Object& page);

  private:
    class Page;

    /// The resources as MuPDF is to see them. Each XObject appears as a form, so that no picture is loaded.
    Object disguise(const Object& resources);

    pdf_document* document_;
    Object empty_form_;
    /// For each dictionary of XObjects: itself, to keep its address in use, and its disguise.
    std::unordered_map<const pdf_obj*, std::pair<Object, Object>> disguises_;
};

}  // namespace windrow::formats
