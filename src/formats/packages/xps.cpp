#include <cmath>
#include <utility>

#include "base/utf8.h"
#include "formats/packages/formats.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

/// A run's width in ems. Widths that the page leaves to the font are guessed, and add to the doubt.
struct Width {
    double ems = 0;
    double doubt = 0;
};

/// `indices` has "GLYPH,ADVANCE,..." for each glyph, parted by semicolons, in hundredths of an em.
Width measure(std::string_view text, std::string_view indices) {
    constexpr double usual_width = 0.5;
    constexpr double usual_error = 0.2;
    Width width;
    size_t guesses = 0;
    for (size_t at = 0; at < text.size();) {
        const bool is_wide = next_character(text, at) >= 0x2E80;
        const std::string_view glyph = indices.substr(0, indices.find(';'));
        indices.remove_prefix(std::min(glyph.size() + 1, indices.size()));
        const size_t comma = glyph.find(',');
        const double advance =
            comma == std::string_view::npos ? 0 : number_in<double>(glyph.substr(comma + 1));
        guesses += advance > 0 ? 0 : 1;
        width.ems += advance > 0 ? advance / 100 : is_wide ? 1 : usual_width;
    }
    width.doubt = usual_error * std::sqrt(guesses);
    return width;
}

/// A page is runs of glyphs at given points. A run that starts where the last ended goes on with its word.
class PageReader : public XmlReader {
  public:
    explicit PageReader(Prose& prose) : prose_(prose) {}

  private:
    void start(const Element& element) override {
        prose_.link(element.text("FixedPage.NavigateUri"));
        if (element.name != "Glyphs") return;
        std::string text = element.text("UnicodeString");
        if (text.starts_with("{}")) text.erase(0, 2);
        const auto em = number_in<double>(element["FontRenderingEmSize"]);
        const auto x = number_in<double>(element["OriginX"]);
        const auto y = number_in<double>(element["OriginY"]);

        constexpr double narrowest_space = 0.15;
        if (std::abs(y - y_) > em / 2) {
            end_line();
        } else if (std::abs(x - end_x_) > em * (narrowest_space + doubt_)) {
            add(" ");
        } else if (std::abs(x - end_x_) > em * narrowest_space && !spaced_line_.ends_with(' ') &&
                   !text.starts_with(' ')) {
            spaced_line_ += ' ';
            is_in_doubt_ = true;
        }
        add(text);

        const Width width = measure(text, element["Indices"]);
        const bool runs_left = number_in<unsigned>(element["BidiLevel"]) % 2 == 1;
        end_x_ = x + (runs_left ? -em : em) * width.ems;
        doubt_ = width.doubt;
        y_ = y;
    }

    void end(std::string_view /*name*/) override {
        if (depth() == 1) end_line();
    }

    void add(std::string_view text) {
        prose_.add(text);
        spaced_line_ += text;
    }

    void end_line() {
        prose_.close_paragraph();
        if (std::exchange(is_in_doubt_, false)) prose_.postscript(spaced_line_);
        spaced_line_.clear();
    }

    Prose& prose_;
    /// The open line with a space in each gap that may be one. If any is in doubt, both readings are written.
    std::string spaced_line_;
    bool is_in_doubt_ = false;
    double end_x_ = 0;
    double doubt_ = 0;
    double y_ = 0;
};

}  // namespace

void read_xps_page(Package& package, Part& part) {
    package.read_xml(part, PageReader(package.prose));
}

}  // namespace windrow::formats
