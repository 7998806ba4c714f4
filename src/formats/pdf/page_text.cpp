#include "formats/pdf/page_text.h"

#include <GfxState.h>
#include <TextOutputDev.h>

#include <algorithm>
#include <cmath>

namespace windrow {
namespace {

bool is_meaningless(Unicode character) {
    return (character < ' ' && character != '\t' && character != '\n' && character != '\r') ||
           (character >= 0xE000 && character <= 0xF8FF) || character == 0xFFFD;
}

class TextDevice : public TextOutputDev {
  public:
    TextDevice(PageText& page, int margin)
        : TextOutputDev(take_piece, this, false, 0, false), page_(page), margin_(margin) {
        setTextPageBreaks(false);
    }

    void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x, double origin_y,
                  CharCode code, int code_size, const Unicode* characters, int count) override {
        constexpr int without_ink = 3;
        if (state->getRender() == without_ink) {
            ++page_.invisible;
        } else {
            PageText::Place place{};
            state->transform(x, y, &place.x, &place.y);
            page_.places.push_back({place.x - margin_, place.y - margin_});
            if (count == 0 || characters == nullptr || is_meaningless(characters[0])) ++page_.meaningless;
        }
        TextOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, code_size, characters, count);
    }

    void fill(GfxState* state) override {
        constexpr int points_of_circle = 14;
        const GfxPath& path = *state->getPath();
        for (int at = 0; at < path.getNumSubpaths(); ++at) {
            if (path.getSubpath(at)->getNumPoints() > points_of_circle) ++page_.outlines;
        }
    }

    void eoFill(GfxState* state) override { fill(state); }

  private:
    /// Poppler gives lines and line ends as separate pieces. Where it takes a hyphen to break a word, it
    /// leaves out both hyphen and line end; they are put back, as it may be wrong.
    static void take_piece(void* self, const char* bytes, int size) {
        auto& device = *static_cast<TextDevice*>(self);
        const std::string_view piece(bytes, size);
        const bool is_line = piece != "\n";
        if (is_line && device.is_in_line_) device.page_.text += "-\n";
        device.is_in_line_ = is_line;
        device.page_.text += piece;
    }

    PageText& page_;
    int margin_;
    bool is_in_line_ = false;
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
    // Poppler drops text that lies off the page, so it is shown a larger one.
    constexpr int margin = 2000;
    const PageSize size = size_of(page);
    PageText text;
    TextDevice device(text, margin);
    page.displaySlice(&device, 72, 72, 0, true, false, -margin, -margin,
                      static_cast<int>(size.width) + 2 * margin, static_cast<int>(size.height) + 2 * margin,
                      false);
    return text;
}

}  // namespace windrow
