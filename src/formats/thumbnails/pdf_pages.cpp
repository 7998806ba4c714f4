#include <SplashOutputDev.h>
#include <fmt/core.h>
#include <splash/SplashBitmap.h>

#include <algorithm>

#include "formats/pdf/document.h"
#include "formats/thumbnails/pictures.h"
#include "model/thumbnail_request.h"

namespace windrow::formats {

void add_pdf_pages(const Input& input, Pictures& pictures) {
    const PdfDocument document(input);
    SplashColor white = {0xFF, 0xFF, 0xFF};
    SplashOutputDev renderer(splashModeRGB8, 1, false, white);
    renderer.startDoc(&*document);
    for (int number = 1; number <= document->getNumPages() && pictures.wants_more(); ++number) {
        Page* page = document->getPage(number);
        if (page == nullptr) return;
        const double resolution =
            72 * large_thumbnail / std::max({page->getCropWidth(), page->getCropHeight(), 1.0});
        page->display(&renderer, resolution, resolution, 0, false, true, false);
        SplashBitmap& bitmap = *renderer.getBitmap();
        if (bitmap.getDataPtr() == nullptr) throw std::bad_alloc();
        pictures.add(fmt::format("P6\n{} {}\n255\n", bitmap.getWidth(), bitmap.getHeight())
                         .append(reinterpret_cast<const char*>(bitmap.getDataPtr()),
                                 static_cast<size_t>(bitmap.getRowSize()) * bitmap.getHeight()));
    }
}

}  // namespace windrow::formats
