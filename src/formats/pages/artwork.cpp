#include "formats/pages/artwork.h"

#include "base/utf8.h"

namespace windrow::formats {

using mupdf::call;

Buffer buffer_of(std::string_view bytes) {
    return Buffer(call(fz_new_buffer_from_copied_data, reinterpret_cast<const unsigned char*>(bytes.data()),
                       bytes.size()));
}

fz_rect paper_box(Paper paper) {
    // A4 is rounded to whole dots.
    return paper == Paper::a4 ? fz_rect{0, 0, 595.2F, 841.92F} : fz_rect{0, 0, 612, 792};
}

Artwork artwork_of(mupdf::Owned<fz_page, fz_drop_page> page) {
    const fz_rect box = call(fz_bound_page, page.get());
    return {box, [page = std::shared_ptr(std::move(page))](fz_device* device, fz_matrix transform) {
                fz_cookie cookie{};
                call(fz_run_page, page.get(), device, transform, &cookie);
                return cookie.errors == 0;
            }};
}

bool draw_whole(const Artwork& artwork, const Device& device, fz_matrix transform) {
    mupdf::take_loss();
    try {
        const bool is_whole = artwork.draw(device.get(), transform);
        call(fz_close_device, device.get());
        return is_whole && !mupdf::take_loss();
    } catch (const mupdf::Damage&) {
        return false;
    }
}

ShownText::ShownText(const Artwork& artwork, fz_matrix transform)
    : page_(call(fz_new_stext_page, fz_infinite_rect)) {
    draw_whole(artwork, Device(call(fz_new_stext_device, page_.get(), nullptr)), transform);
    for (const fz_stext_block* block = page_->first_block; block != nullptr; block = block->next) {
        if (block->type != FZ_STEXT_BLOCK_TEXT) continue;
        for (const fz_stext_line* line = block->u.t.first_line; line != nullptr; line = line->next)
            lines_.push_back(line);
    }
}

std::string text_of(const fz_stext_line& line) {
    std::string text;
    for (const fz_stext_char* each = line.first_char; each != nullptr; each = each->next)
        append_character(text, each->c);
    return text;
}

bool lies_within(const fz_stext_line& line, fz_rect box) {
    for (const fz_stext_char* each = line.first_char; each != nullptr; each = each->next) {
        const fz_point end{each->quad.lr.x, each->origin.y};
        if (each->c != ' ' &&
            (fz_is_point_inside_rect(each->origin, box) == 0 || fz_is_point_inside_rect(end, box) == 0))
            return false;
    }
    return true;
}

PagedDocument::PagedDocument(std::string_view html, fz_rect page) {
    constexpr float type_size = 10.5;
    open(html, "text/html");
    call(fz_layout_document, document_.get(), width_of(page), height_of(page), type_size);
}

PagedDocument::PagedDocument(std::string_view xps) {
    open(xps, "application/oxps");
}

void PagedDocument::open(std::string_view bytes, const char* type) {
    [[maybe_unused]] static const bool has_handlers = (call(fz_register_document_handlers), true);
    const mupdf::Stream stream(call(fz_open_buffer, buffer_of(bytes).get()));
    document_.reset(call(fz_open_document_with_stream, type, stream.get()));
}

Artwork PagedDocument::page(int number) const {
    return artwork_of(mupdf::Owned<fz_page, fz_drop_page>(call(fz_load_page, document_.get(), number)));
}

}  // namespace windrow::formats
