#include "formats/pdf/page_reader.h"

#include "formats/pdf/rendering.h"

namespace windrow::formats {

TypedPage PageReader::read(size_t page) {
    PageContents contents = interpreter_.read(document_.pages()[page]);
    Readings readings = readings_of(std::move(contents.glyphs));
    readings.others += contents.replaced_text;
    return {std::move(readings), find_scan(contents).has_value(), contents.is_damaged};
}

std::string PageReader::recognise(size_t page, Recognition& recognition, uint64_t key) {
    Rendering rendering;
    return recognition.read(key, [&] {
        // Another rank may have read the typed text, and reading it again costs little beside OCR.
        const PageContents contents = interpreter_.read(document_.pages()[page]);
        rendering = render_scan(document_, page, find_scan(contents).value_or(Scan{contents.box}));
        return Recognition::Picture{rendering.image, 0, rendering.is_damaged};
    });
}

}  // namespace windrow::formats
