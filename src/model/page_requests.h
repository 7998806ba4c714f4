#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/image_style.h"
#include "model/status.h"

// What a rank asks of the `pages` module. Each request is a parse of one of these types, with the packed
// request in Input::name. The answers are children.
namespace windrow::inline model::pages {

/// Takes a LayoutRequest. Gives the sections' bytes as child 0, and then a packed LayoutReply.
constexpr std::string_view layout_type = "x-pages/layout";
/// Takes a DrawingRequest, and a section's bytes in Input::slice. Gives a packed DrawnPage for each page.
constexpr std::string_view drawing_type = "x-pages/drawing";
/// Takes an OfficeRequest. Gives a PDF as child 0, and then a packed OfficeReply. The outcome is
/// `unsupported` only if LibreOffice does not start.
constexpr std::string_view office_type = "x-pages/office";

constexpr int dots_per_inch = 300;

enum class Form : uint8_t {
    pdf,
    xps,
    picture,
    /// UTF-8.
    text,
    /// HTML that this module has written. It names no file or URL.
    clean_html,
    /// UTF-8, for the middle of one page.
    notice,
    // The rest are only laid out, into sections of the forms above.
    html,
    /// A message or a saved web page.
    mail,
    /// A PDF of slides, and then of a page of notes for each.
    slides,
    /// A PDF of a spreadsheet.
    sheets,
};

/// A run of pages that are drawn from the same bytes.
struct Section {
    Form form = Form::pdf;
    uint64_t offset = 0;
    uint64_t size = 0;
    /// Where each page is in those bytes: its number, or the offset of a TIFF's directory.
    std::vector<uint64_t> places = {};

    auto members() { return std::tie(form, offset, size, places); }
};

/// A line above a message's body.
struct Heading {
    std::string label;
    std::string value;

    auto members() { return std::tie(label, value); }
};

struct LayoutRequest {
    Form form = Form::pdf;
    /// The item's media type.
    std::string type;
    Paper paper = Paper::letter;
    std::vector<Heading> headings = {};
    /// Some of a spreadsheet's text, which its pages must show.
    std::string cells = {};
    /// How many a presentation has.
    uint64_t slides = 0;

    auto members() { return std::tie(form, type, paper, headings, cells, slides); }
};

struct LayoutReply {
    std::vector<Section> sections;
    /// Why the pages may lack something.
    Outcome loss;
    /// Its first page has no text but in pictures.
    bool is_scan = false;

    auto members() { return std::tie(sections, loss.status, loss.reason, is_scan); }
};

struct WantedPage {
    uint64_t place = 0;
    std::string number;

    auto members() { return std::tie(place, number); }
};

struct DrawingRequest {
    Form form = Form::pdf;
    ImageStyle style;
    std::string legend;
    std::vector<WantedPage> pages = {};

    auto members() { return std::tie(form, style, legend, pages); }
};

/// A word and the space after it, in dots from the page's top left corner.
struct PlacedWord {
    std::string text;
    /// Its baseline runs from the first point to the second.
    int x0 = 0;
    int y0 = 0;
    int x1 = 0;
    int y1 = 0;
    int height = 0;

    auto members() { return std::tie(text, x0, y0, x1, y1, height); }
};

struct DrawnPage {
    int width = 0;
    int height = 0;
    bool is_jpeg = false;
    /// A JPEG or a TIFF file. For a PDF, only the TIFF's Group IV data.
    std::string image;
    /// Only for a PDF.
    std::vector<PlacedWord> words;
    /// The page says so too.
    bool is_damaged = false;

    auto members() { return std::tie(width, height, is_jpeg, image, words, is_damaged); }
};

struct OfficeRequest {
    /// The folder of LibreOffice's libraries.
    std::string installation;
    /// What fields for the file's name and for today's date will show. The time is in seconds since 1970.
    std::string name;
    int64_t time = 0;

    auto members() { return std::tie(installation, name, time); }
};

struct OfficeReply {
    Form form = Form::pdf;
    uint64_t slides = 0;

    auto members() { return std::tie(form, slides); }
};

}  // namespace windrow::inline model::pages
