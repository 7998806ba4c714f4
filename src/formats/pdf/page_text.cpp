#include "formats/pdf/page_text.h"

#include <GfxFont.h>
#include <GfxState.h>
#include <TextOutputDev.h>
#include <UTF.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "base/utf8.h"
#include "formats/pdf/colour_profiles.h"
#include "formats/pdf/font_use.h"
#include "formats/pdf/leveller.h"
#include "formats/pdf/line_numbers.h"
#include "formats/pdf/readings.h"

namespace windrow::formats {
namespace {

/// Poppler drops text that lies off the page, so it is shown a larger one, with room below for slanted text.
constexpr int margin = 2000;
constexpr int room_for_rows = 50'000;

/// Poppler reverses right-to-left text letter by letter, also within a ligature, which is in order already.
bool runs_right_to_left(std::span<const Unicode> characters) {
    bool has_letter = false;
    for (const Unicode character : characters) {
        const auto code = static_cast<UChar32>(character);
        const UCharDirection direction = u_charDirection(code);
        if (direction == U_LEFT_TO_RIGHT || u_isdigit(code) != 0) return false;
        has_letter |= direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC;
    }
    return has_letter;
}

class TextDevice : public TextOutputDev {
  public:
    TextDevice(PageText& page, PageSize size)
        : TextOutputDev(take_piece, this, false, 0, false),
          page_(page),
          size_(size),
          leveller_({margin, size.height + 2 * margin}) {
        setTextPageBreaks(false);
    }

    void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x, double origin_y,
                  CharCode code, int code_size, const Unicode* characters, int count) override {
        constexpr int without_ink = 3;
        if (state->getRender() == without_ink) {
            add_invisible(*state, x, y);
        } else {
            ++page_.visible;
            if (const GfxFont* font = state->getFont().get())
                fonts_[*font->getID()].add(code, count > 0 && characters != nullptr ? characters[0] : 0);
        }
        std::vector<Unicode> reversed;
        if (count > 1 && characters != nullptr && runs_right_to_left({characters, characters + count})) {
            reversed.assign(std::reverse_iterator(characters + count), std::reverse_iterator(characters));
            characters = reversed.data();
        }
        leveller_.follow(*state, x, y);
        leveller_.level(*state, [&] {
            TextOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, code_size, characters,
                                    count);
        });
    }

    /// Such text stands for the characters that are drawn until it ends.
    void beginActualText(GfxState* state, const GooString* actual) override {
        Unicode* decoded = nullptr;
        const int count = TextStringToUCS4(actual->toStr(), &decoded);
        const std::unique_ptr<Unicode, decltype(&gfree)> owner(decoded, gfree);
        if (!runs_right_to_left({decoded, decoded + count}))
            return TextOutputDev::beginActualText(state, actual);
        std::string reversed;
        for (int at = count; at-- > 0;) append_character(reversed, static_cast<int>(decoded[at]));
        TextOutputDev::beginActualText(state, utf8ToUtf16WithBom(reversed).get());
    }

    void endActualText(GfxState* state) override {
        leveller_.level(*state, [&] { TextOutputDev::endActualText(state); });
    }

    /// Poppler asks this at each image or pattern, but gives inline images unasked.
    bool needNonText() override {
        page_.has_pictures = true;
        return false;
    }

    void drawImage(GfxState* state, Object* reference, Stream* stream, int width, int height,
                   GfxImageColorMap* colours, bool interpolate, const int* mask, bool is_inline) override {
        page_.has_pictures = true;
        TextOutputDev::drawImage(state, reference, stream, width, height, colours, interpolate, mask,
                                 is_inline);
    }

    void drawImageMask(GfxState* state, Object* reference, Stream* stream, int width, int height, bool invert,
                       bool interpolate, bool is_inline) override {
        page_.has_pictures = true;
        TextOutputDev::drawImageMask(state, reference, stream, width, height, invert, interpolate, is_inline);
    }

    void fill(GfxState* state) override {
        constexpr int points_of_circle = 14;
        const GfxPath& path = *state->getPath();
        for (int at = 0; at < path.getNumSubpaths(); ++at) {
            if (path.getSubpath(at)->getNumPoints() > points_of_circle) ++page_.outlines;
        }
    }

    void eoFill(GfxState* state) override { fill(state); }

    std::vector<Ref> unreadable_fonts() const {
        std::vector<Ref> unreadable;
        for (const auto& [font, use] : fonts_) {
            if (use.is_unreadable()) unreadable.push_back(font);
        }
        return unreadable;
    }

    /// Their words last as long as the device.
    std::vector<PrintedLine> take_lines() {
        auto printed = lines_.begin();
        for (const TextFlow* flow = getFlows(); flow != nullptr; flow = flow->getNext()) {
            for (const TextBlock* block = flow->getBlocks(); block != nullptr; block = block->getNext()) {
                for (const TextLine* line = block->getLines(); line != nullptr && printed != lines_.end();
                     line = line->getNext())
                    (printed++)->first_word = line->getWords();
            }
        }
        return std::move(lines_);
    }

  private:
    /// The edges of a page are where stamps go.
    void add_invisible(const GfxState& state, double x, double y) {
        constexpr size_t least_characters = 50;
        constexpr double least_side = 20;
        state.transform(x, y, &x, &y);
        const auto is_inside = [](double at, double side) {
            return std::abs((at - margin) / side - 0.5) < 0.42;
        };
        if (!is_inside(x, size_.width) || !is_inside(y, size_.height)) return;
        Box& box = invisible_box_;
        box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x), std::max(box.bottom, y)};
        page_.is_recognised = ++invisible_ >= least_characters &&
                              std::min(box.right - box.left, box.bottom - box.top) >= least_side;
    }

    /// Poppler gives lines and line ends as separate pieces. Where it takes a hyphen to break a word, it
    /// leaves out both hyphen and line end; they are put back, as it may be wrong.
    static void take_piece(void* self, const char* bytes, int size) {
        std::vector<PrintedLine>& lines = static_cast<TextDevice*>(self)->lines_;
        const std::string_view piece(bytes, size);
        if (piece == "\n") {
            if (!lines.empty()) lines.back().ending += piece;
            return;
        }
        if (!lines.empty() && lines.back().ending.empty()) {
            lines.back().text += '-';
            lines.back().ending = "\n";
        }
        lines.push_back({std::string(piece)});
    }

    PageText& page_;
    PageSize size_;
    Leveller leveller_;
    std::map<Ref, FontUse> fonts_;
    std::vector<PrintedLine> lines_;
    size_t invisible_ = 0;
    Box invisible_box_{HUGE_VAL, HUGE_VAL, 0, 0};
};

}  // namespace

PageSize size_of(Page& page) {
    constexpr double largest = 200'000;
    const auto side = [&](double size) {
        return std::isfinite(size) ? std::clamp(size, 1.0, largest) : largest;
    };
    const PageSize size{side(page.getMediaWidth()), side(page.getMediaHeight())};
    return page.getRotate() % 180 == 0 ? size : PageSize{size.height, size.width};
}

PageText read_page_text(Page& page) {
    const PageSize size = size_of(page);
    PageText text;
    TextDevice device(text, size);
    const WithoutColourProfiles quickly;
    page.displaySlice(&device, 72, 72, 0, true, false, -margin, -margin,
                      static_cast<int>(size.width) + 2 * margin,
                      static_cast<int>(size.height) + 2 * margin + room_for_rows, false);
    std::vector<PrintedLine> lines = device.take_lines();
    move_line_numbers_to_end(lines);
    Readings readings = readings_of(lines);
    text.text = std::move(readings.text);
    text.other_readings = std::move(readings.others);
    text.unreadable_fonts = device.unreadable_fonts();
    return text;
}

}  // namespace windrow::formats
