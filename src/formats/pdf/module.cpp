#include "formats/sdk/format_module.h"

#include <algorithm>
#include <array>

#include "extract/identify/pdf_syntax.h"
#include "formats/pdf/reader.h"
#include "formats/pdf/rendering.h"
#include "formats/sdk/pdf_pictures.h"
#include "model/thumbnail_request.h"

namespace windrow::formats {
namespace {

void draw_pages(const Input& input, Sink& sink) {
    PdfDocument document(input, extract::find_pdf_parts(input.content)[0].range);
    for (size_t page = 0; page < std::min<uint64_t>(document.pages().size(), input.slice.end); ++page) {
        const Rendering rendering = render_page(document, page, large_thumbnail);
        sink.begin_child({page});
        sink.child_bytes(rendering.image);
        sink.end_child({});
    }
}

constexpr auto pdf_formats =
    std::to_array<Format>({{"application/pdf", parse_pdf}, {pdf_pictures_type, draw_pages}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::pdf_formats;
}
