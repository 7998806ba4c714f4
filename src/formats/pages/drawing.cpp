// Fits pages onto paper, stamps them and encodes them.

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/serial.h"
#include "base/utf8.h"
#include "formats/pages/artwork.h"
#include "formats/pages/html_pages.h"
#include "formats/pages/pictures.h"
#include "formats/pages/raster.h"
#include "formats/pages/requests.h"
#include "formats/pdf/document.h"
#include "model/page_requests.h"

namespace windrow::formats {
namespace {

using mupdf::call;
using pages::Form;

constexpr float dots_per_point = pages::dots_per_inch / 72.0F;
constexpr int stamp_size = 10;
constexpr float side_margin = 36;
constexpr float foot_margin = 18;

/// A few lines of text in any script, wrapped to a width. Its box is as high as they are.
Artwork label(std::string_view lines, int size, std::string_view alignment, float width) {
    // Its page is so long that nothing runs over.
    constexpr float length = 1'000'000;
    const fz_rect box{0, 0, width, length};
    const PagedDocument document(label_html(lines, size, alignment), box);
    const std::shared_ptr list(
        mupdf::Owned<fz_display_list, fz_drop_display_list>(call(fz_new_display_list, box)));
    draw_whole(document.page(0), Device(call(fz_new_list_device, list.get())), fz_identity);
    Artwork artwork{box,
                    [list](fz_device* device, fz_matrix transform) {
                        call(fz_run_display_list, list.get(), device, transform, fz_infinite_rect, nullptr);
                        return true;
                    },
                    false};
    float baseline = 0;
    for (const ShownText text(artwork); const fz_stext_line* line : text.lines())
        baseline = std::max(baseline, line->first_char->origin.y);
    artwork.box.y1 = baseline + 0.3F * static_cast<float>(size);
    return artwork;
}

/// One line, which needs no shaping. This is much quicker than a label.
Artwork plain_line(const std::string& line, float size) {
    static fz_font* const font = call(fz_new_base14_font, "Helvetica-Bold");
    const std::shared_ptr text(mupdf::Owned<fz_text, fz_drop_text>(call(fz_new_text)));
    const fz_matrix end =
        call(fz_show_string, text.get(), font, fz_make_matrix(size, 0, 0, -size, 0, 0.9F * size),
             line.c_str(), 0, 0, FZ_BIDI_LTR, FZ_LANG_UNSET);
    return {{0, 0, end.e, 1.2F * size},
            [text](fz_device* device, fz_matrix transform) {
                constexpr float black = 0;
                call(fz_fill_text, device, text.get(), transform, call(fz_device_gray), &black, 1,
                     fz_default_color_params);
                return true;
            },
            false};
}

int to_dots(float points) {
    return static_cast<int>(std::lround(points * dots_per_point));
}

void add_words(const ShownText& text, fz_rect area, std::vector<pages::PlacedWord>& words) {
    const auto rounded = [](float dots) { return static_cast<int>(std::lround(dots)); };
    for (const fz_stext_line* line : text.lines()) {
        bool is_in_word = false;
        for (const fz_stext_char* each = line->first_char; each != nullptr; each = each->next) {
            // What is cropped off the page does not come back as text.
            if (fz_is_point_inside_rect(each->origin, area) == 0) continue;
            if (!is_in_word && each->c == ' ') continue;
            if (!is_in_word)
                words.push_back(
                    {{}, rounded(each->origin.x), rounded(each->origin.y), 0, 0, rounded(each->size)});
            is_in_word = each->c != ' ';
            const float advance =
                std::hypot(each->quad.lr.x - each->quad.ll.x, each->quad.lr.y - each->quad.ll.y);
            append_character(words.back().text, each->c);
            words.back().x1 = rounded(each->origin.x + advance * line->dir.x);
            words.back().y1 = rounded(each->origin.y + advance * line->dir.y);
        }
    }
}

/// Makes the pages of one request.
class Press {
  public:
    explicit Press(const pages::DrawingRequest& request) : request_(request) {}

    pages::DrawnPage print(const Artwork& content, const std::string& number) {
        if (request_.style.format == ImageFormat::screen) return print_for_screen(content);
        fz_rect paper = paper_box(request_.style.paper);
        const bool needs_width = content.fills_page || width_of(content.box) > width_of(paper);
        if (needs_width && width_of(content.box) > height_of(content.box)) std::swap(paper.x1, paper.y1);
        page_ = {to_dots(paper.x1), to_dots(paper.y1)};
        raster().reset(page_.width, page_.height, request_.style.keeps_colour ? 3 : 1);

        const Artwork stamp = plain_line(number, stamp_size);
        const float right = paper.x1 - side_margin;
        const float foot = paper.y1 - foot_margin;
        const float number_width = std::min(width_of(stamp.box), paper.x1 / 2);
        const float legend_end = right - number_width - foot_margin;
        const Artwork* legend = legend_for(legend_end - side_margin);
        const float legend_height = legend == nullptr ? 0 : std::min(height_of(legend->box), paper.y1 / 8);
        const float band = least_band_height + std::max(legend_height - 1.3F * stamp_size, 0.0F);

        page_.is_damaged = !place(content, {0, 0, paper.x1, paper.y1 - band});
        if (legend != nullptr) place(*legend, {side_margin, foot - legend_height, legend_end, foot});
        place(stamp, {right - number_width, foot - height_of(stamp.box), right, foot});
        if (page_.is_damaged)
            place(plain_line("This page is damaged, and may be incomplete.", 7),
                  {0, foot, paper.x1, foot + 10});
        encode();
        return std::move(page_);
    }

  private:
    static Raster& raster() {
        static Raster kept;
        return kept;
    }

    pages::DrawnPage print_for_screen(const Artwork& content) {
        constexpr float longest_side = 2000;
        const float longer = std::max({width_of(content.box), height_of(content.box), 1.0F});
        const float scale = longest_side / dots_per_point / longer;
        const fz_rect area{0, 0, width_of(content.box) * scale, height_of(content.box) * scale};
        page_ = {std::max(to_dots(area.x1), 1), std::max(to_dots(area.y1), 1), true};
        raster().reset(page_.width, page_.height, 3);
        page_.is_damaged = !place({content.box, content.draw}, area);
        page_.image = encode_jpeg(raster());
        return std::move(page_);
    }

    /// Null if there is none.
    const Artwork* legend_for(float width) {
        if (request_.legend.empty()) return nullptr;
        // Most documents have the legend of the one before.
        static std::pair<std::string, float> key;
        static Artwork& last = *new Artwork();
        if (key != std::pair(request_.legend, width)) {
            last = label(request_.legend, stamp_size, "left", width);
            key = {request_.legend, width};
        }
        return &last;
    }

    /// Draws it in the middle of the area, and nowhere else. False if it is damaged.
    bool place(const Artwork& artwork, fz_rect area) {
        const fz_rect& box = artwork.box;
        if (!(width_of(box) > 0 && height_of(box) > 0)) return false;
        float scale = std::min(width_of(area) / width_of(box), height_of(area) / height_of(box));
        if (!artwork.fills_page) scale = std::min(scale, 1.0F);
        const fz_matrix to_page = fz_scale(dots_per_point, dots_per_point);
        const fz_matrix transform =
            fz_concat(fz_make_matrix(scale, 0, 0, scale, (area.x0 + area.x1 - scale * (box.x0 + box.x1)) / 2,
                                     (area.y0 + area.y1 - scale * (box.y0 + box.y1)) / 2),
                      to_page);
        const fz_rect covered = fz_transform_rect(box, transform);
        const fz_irect clip = fz_round_rect(covered);
        Raster& dots = raster();
        const mupdf::Owned<fz_pixmap, fz_drop_pixmap> pixmap(
            call(fz_new_pixmap_with_data, call(dots.channels == 1 ? fz_device_gray : fz_device_rgb),
                 dots.width, dots.height, nullptr, 0, static_cast<int>(dots.stride()), dots.dots.data()));
        const bool is_whole = draw_whole(
            artwork, Device(call(fz_new_draw_device_with_bbox, fz_identity, pixmap.get(), &clip)), transform);
        if (request_.style.format == ImageFormat::pdf)
            add_words(ShownText(artwork, transform), fz_expand_rect(covered, 1), page_.words);
        return is_whole;
    }

    void encode() {
        page_.is_jpeg = raster().has_colour();
        if (page_.is_jpeg) return void(page_.image = encode_jpeg(raster()));
        raster().make_grey();
        page_.image = encode_group_4(
            raster(), request_.style.format == ImageFormat::pdf ? Wrapping::none : Wrapping::tiff_file);
    }

    const pages::DrawingRequest& request_;
    pages::DrawnPage page_;
};

/// A comment's icon would hide the words under it, so it becomes a small mark. Its text follows the last
/// page.
void shrink_comment_icons(const PdfDocument& pdf, const Object& page) {
    const Object annotations = page["Annots"];
    for (int index = 0; index < annotations.size(); ++index) {
        const Object annotation = annotations.at(index);
        if (!annotation["Subtype"].is_name("Text")) continue;
        const Object looks = Object::new_dictionary(pdf.get());
        looks.set("N", Object::adopt(call(pdf_new_xobject, pdf.get(), fz_rect{0, 0, 4, 4}, fz_identity,
                                          nullptr, buffer_of("0 g 0 4 m 1 4 l 0 3 l f").get())));
        annotation.set("AP", looks);
    }
}

/// The pages of one section.
class SectionPages {
  public:
    SectionPages(const Input& input, Form form, Paper paper) : form_(form), paper_(paper) {
        if (form == Form::pdf) {
            pdf_.emplace(input, input.slice);
            return;
        }
        bytes_ = input.content.read(input.slice.begin, input.slice.end - input.slice.begin, buffer_);
        if (form == Form::xps) document_.emplace(bytes_);
        if (form == Form::clean_html) document_.emplace(bytes_, html_page_box(paper));
        if (form == Form::text) {
            HtmlPages html;
            html.add_text(bytes_);
            document_.emplace(html.html(), html_page_box(paper));
        }
    }

    Artwork at(uint64_t place) {
        constexpr int notice_size = 14;
        if (pdf_) {
            shrink_comment_icons(*pdf_, pdf_->pages().at(place));
            return artwork_of(pdf_->load_page(place));
        }
        if (document_) return document_->page(static_cast<int>(place));
        if (form_ == Form::picture) return picture_artwork(bytes_, place);
        return label(bytes_, notice_size, "center", width_of(paper_box(paper_)) - 4 * side_margin);
    }

  private:
    Form form_;
    Paper paper_;
    std::string buffer_;
    std::string_view bytes_;
    std::optional<PdfDocument> pdf_;
    std::optional<PagedDocument> document_;
};

}  // namespace

void draw_pages(const Input& input, Sink& sink) {
    const auto request = unpack<pages::DrawingRequest>(input.name);
    SectionPages section(input, request.form, request.style.paper);
    Press press(request);
    for (uint64_t count = 0; const pages::WantedPage& page : request.pages) {
        give_answer(count++, pack(press.print(section.at(page.place), page.number)), sink);
        sink.allow_seconds(1);
    }
}

}  // namespace windrow::formats
