#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "formats/pdf/interpreter.h"
#include "formats/pdf/readings.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {

struct TypedPage {
    Readings readings;
    bool needs_ocr = false;
    bool is_damaged = false;

    auto members() { return std::tie(readings, needs_ocr, is_damaged); }
};

/// Gets the text of a document's pages, which are counted from 0.
class PageReader {
  public:
    explicit PageReader(PdfDocument& document) : document_(document), interpreter_(document) {}

    TypedPage read(size_t page);
    /// For a page that needs OCR. `key` is the number by which `recognition` knows it.
    std::string recognise(size_t page, Recognition& recognition, uint64_t key);

  private:
    PdfDocument& document_;
    Interpreter interpreter_;
};

}  // namespace windrow::formats
