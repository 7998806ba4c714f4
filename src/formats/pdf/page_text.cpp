#include "formats/pdf/page_text.h"

#include <GfxFont.h>
#include <GfxState.h>
#include <TextOutputDev.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/pdf/colour_profiles.h"
#include "formats/pdf/font_use.h"

namespace windrow {
namespace {

class TextDevice : public TextOutputDev {
  public:
    explicit TextDevice(PageText& page) : TextOutputDev(take_piece, this, false, 0, false), page_(page) {
        setTextPageBreaks(false);
    }

    void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x, double origin_y,
                  CharCode code, int code_size, const Unicode* characters, int count) override {
        constexpr int without_ink = 3;
        if (state->getRender() == without_ink) {
            ++page_.invisible;
        } else {
            ++page_.visible;
            if (const GfxFont* font = state->getFont().get())
                fonts_[*font->getID()].add(code, count > 0 && characters != nullptr ? characters[0] : 0);
        }
        TextOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, code_size, characters, count);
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

    std::vector<Ref> unreadable_fonts() const {
        std::vector<Ref> unreadable;
        for (const auto& [font, use] : fonts_) {
            if (use.is_unreadable()) unreadable.push_back(font);
        }
        return unreadable;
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
    std::map<Ref, FontUse> fonts_;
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
    TextDevice device(text);
    const WithoutColourProfiles quickly;
    page.displaySlice(&device, 72, 72, 0, true, false, -margin, -margin,
                      static_cast<int>(size.width) + 2 * margin, static_cast<int>(size.height) + 2 * margin,
                      false);
    text.unreadable_fonts = device.unreadable_fonts();
    return text;
}

}  // namespace windrow
