// Divides items into pages.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/ascii.h"
#include "base/serial.h"
#include "extract/identify/pdf_syntax.h"
#include "extract/identify/window.h"
#include "formats/builtin/text/html_charset.h"
#include "formats/pages/artwork.h"
#include "formats/pages/cut_cells.h"
#include "formats/pages/html_pages.h"
#include "formats/pages/mail_bodies.h"
#include "formats/pages/pictures.h"
#include "formats/pages/requests.h"
#include "formats/pdf/document.h"
#include "formats/sdk/page_sources.h"
#include "model/page_requests.h"

namespace windrow::formats {
namespace {

using pages::Form;
using pages::Heading;

std::vector<uint64_t> first_places(size_t count) {
    std::vector<uint64_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    return places;
}

/// A page shows only an icon for a comment, so their words are listed after the last page.
void add_comments(const Object& page, size_t number, std::vector<Heading>& comments) {
    const Object annotations = page["Annots"];
    for (int index = 0; index < annotations.size(); ++index) {
        const Object annotation = annotations.at(index);
        const std::string words = annotation["Contents"].text();
        if (trim(words).empty() ||
            is_one_of_ignoring_case(annotation["Subtype"].text(), {"Link", "Popup", "Widget", "FreeText"}))
            continue;
        std::string author = annotation["T"].text();
        // LibreOffice adds a date and a time to the name, and either may be empty.
        author.erase(author.find_last_not_of(", ") + 1);
        comments.push_back(
            {fmt::format("Comment on page {}{}{}", number, author.empty() ? "" : " by ", author), words});
    }
}

/// Whether one line is printed over another.
bool has_overprint(const ShownText& text) {
    constexpr float tolerance = 4;
    const auto& lines = text.lines();
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const auto is_under = [&](const fz_stext_line* other) {
            return std::abs(other->first_char->origin.y - (*line)->first_char->origin.y) < tolerance &&
                   width_of(fz_intersect_rect(other->bbox, (*line)->bbox)) > tolerance;
        };
        if (std::any_of(lines.begin(), line, is_under)) return true;
    }
    return false;
}

class Typesetter {
  public:
    Typesetter(const Input& input, Sink& sink)
        : request_(unpack<pages::LayoutRequest>(input.name)),
          item_{.content = input.content, .type = request_.type, .settings = input.settings},
          sink_(sink) {}

    void run() {
        sink_.begin_child({0});
        switch (request_.form) {
            case Form::pdf:
            case Form::slides:
            case Form::sheets: add_pdf(); break;
            case Form::xps:
                add_section(Form::xps, bytes(), first_places(PagedDocument(bytes()).page_count()));
                break;
            case Form::picture: add_pictures(); break;
            case Form::html: add_bodies({{{true, html_to_utf8(bytes(), {})}}}); break;
            case Form::mail: add_bodies(find_bodies(item_)); break;
            default: add_text();
        }
        sink_.end_child({});
        give_answer(1, pack(reply_), sink_);
    }

  private:
    std::string_view bytes() { return item_.content.read(0, item_.content.size(), buffer_); }

    void note_loss(std::string reason) {
        if (reply_.loss.ok()) reply_.loss = {Status::partial, std::move(reason)};
    }

    void add_section(Form form, std::string_view section, std::vector<uint64_t> places) {
        sink_.child_bytes(section);
        end_section(form, section.size(), std::move(places));
    }

    void end_section(Form form, uint64_t size, std::vector<uint64_t> places) {
        reply_.sections.push_back({form, std::exchange(size_, size_ + size), size, std::move(places)});
    }

    struct Flow {
        int pages = 0;
        bool is_whole = false;
        bool has_overprint = false;
    };

    /// MuPDF says nothing when text runs off a page, so the pages are read back.
    Flow try_layout(const HtmlPages& html) const {
        const PagedDocument document(html.html(), html_page_box(request_.paper));
        Flow flow{std::max(document.page_count(), 1)};
        uint64_t letters = 0;
        for (int number = 0; number < flow.pages; ++number) {
            const Artwork page = document.page(number);
            const ShownText text(page);
            flow.has_overprint |= has_overprint(text);
            for (const fz_stext_line* line : text.lines()) {
                if (!lies_within(*line, page.box)) return flow;
                letters += std::ranges::count_if(text_of(*line), is_alphanumeric);
            }
        }
        flow.is_whole = letters >= html.letters();
        return flow;
    }

    int count_pages(const HtmlPages& html) {
        const Flow flow = try_layout(html);
        if (!flow.is_whole) note_loss("some of its text does not fit on the pages");
        return flow.pages;
    }

    void add_text() {
        HtmlPages html;
        html.add_text(bytes());
        add_section(Form::text, bytes(), first_places(count_pages(html)));
    }

    void add_bodies(const Bodies& bodies) {
        for (const auto tables : {HtmlPages::Tables::as_grids, HtmlPages::Tables::as_lines}) {
            HtmlPages html;
            html.add_headings(request_.headings);
            for (const Body& body : bodies.parts)
                body.is_html ? html.add_html(body.text, bodies.pictures, tables) : html.add_text(body.text);
            const Flow flow = try_layout(html);
            if (flow.is_whole && (!flow.has_overprint || tables == HtmlPages::Tables::as_lines))
                return add_section(Form::clean_html, html.html(), first_places(flow.pages));
        }
        throw Trouble(Status::partial, "its layout does not fit on a page");
    }

    void add_pictures() {
        if (is_one_of_ignoring_case(item_.type, {"image/heic", "image/heif", "image/avif"})) {
            for (const std::string& file : children_as(heif_pictures_type, item_)) add_picture(file);
        } else {
            add_picture(bytes());
        }
        reply_.is_scan = true;
    }

    void add_picture(std::string_view file) {
        PicturePlaces found = find_picture_places(file);
        // A slip sheet suits a file with no page that can be decoded.
        if (found.places.size() == 1) picture_artwork(file, found.places[0]);
        if (found.is_cut_short) note_loss("its list of pages is cut short");
        add_section(Form::picture, file, std::move(found.places));
    }

    void add_pdf() {
        const Slice range = extract::find_pdf_parts(item_.content)[0].range;
        PdfDocument pdf(item_, range);
        if (pdf.pages().empty()) throw Trouble(Status::corrupt, "the PDF has no pages");
        if (pdf.is_salvaged() || pdf.is_cut_short()) note_loss("the PDF is damaged, so pages may be missing");
        if (pdf.has_hidden_layers()) note_loss("its pages do not show its hidden layers");
        if (mupdf::call(pdf_to_bool, pdf.catalog()["NeedsRendering"].get()) != 0)
            note_loss("it is an XFA form, whose pages only Adobe's programs can draw");

        std::vector<Heading> remarks;
        std::vector<uint64_t> places =
            request_.form == Form::slides ? choose_slides(pdf, remarks) : first_places(pdf.pages().size());
        for (size_t number = 1; const uint64_t place : places)
            add_comments(pdf.pages()[place], number++, remarks);
        if (request_.form == Form::sheets && !shows_all_words(pdf, request_.cells))
            note_loss("its pages cut off cells, or leave out those beyond its print area");
        if (request_.type == "application/pdf") reply_.is_scan = lacks_text(pdf);
        extract::Window(item_.content).for_each_chunk(range, [&](std::string_view piece) {
            sink_.child_bytes(piece);
        });
        end_section(Form::pdf, std::min(range.end, item_.content.size()) - range.begin, std::move(places));
        if (remarks.empty()) return;
        HtmlPages html;
        html.add_headings(remarks);
        add_section(Form::clean_html, html.html(), first_places(count_pages(html)));
    }

    static bool lacks_text(PdfDocument& pdf) try {
        return ShownText(artwork_of(pdf.load_page(0))).lines().empty();
    } catch (const mupdf::Damage&) {
        return false;
    }

    /// Each slide, and after it its page of notes if that has words of its own. Notes that run off their page
    /// go among the remarks.
    std::vector<uint64_t> choose_slides(PdfDocument& pdf, std::vector<Heading>& remarks) {
        const uint64_t slides = request_.slides;
        if (pdf.pages().size() != 2 * slides) {
            note_loss("its pages may lack hidden slides or notes");
            return first_places(pdf.pages().size());
        }
        const auto letters_of = [](const fz_stext_line& line) {
            std::string letters = text_of(line);
            std::erase_if(letters, is_space);
            return letters;
        };
        std::vector<uint64_t> places;
        for (size_t slide = 0; slide < slides; ++slide) {
            // A page of notes repeats its slide, and may have its number.
            std::string repeated = std::to_string(slide + 1);
            for (const ShownText text(artwork_of(pdf.load_page(slide)));
                 const fz_stext_line* line : text.lines())
                repeated += letters_of(*line);
            const Artwork page = artwork_of(pdf.load_page(slides + slide));
            size_t letters = 0;
            bool has_notes = false;
            std::string overflow;
            for (const ShownText text(page); const fz_stext_line* line : text.lines()) {
                letters += letters_of(*line).size();
                has_notes |=
                    letters > repeated.size() || repeated.find(letters_of(*line)) == std::string::npos;
                if (!lies_within(*line, page.box)) overflow += text_of(*line) + ' ';
            }
            places.push_back(slide);
            if (has_notes) places.push_back(slides + slide);
            if (has_notes && !overflow.empty())
                remarks.push_back({fmt::format("Notes on page {}, continued", places.size()), overflow});
        }
        return places;
    }

    pages::LayoutRequest request_;
    Input item_;
    Sink& sink_;
    std::string buffer_;
    uint64_t size_ = 0;
    pages::LayoutReply reply_;
};

}  // namespace

void lay_out_pages(const Input& input, Sink& sink) {
    Typesetter(input, sink).run();
}

}  // namespace windrow::formats
