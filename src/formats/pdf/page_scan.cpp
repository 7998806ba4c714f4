#include "formats/pdf/page_scan.h"

#include <GfxFont.h>
#include <GfxState.h>
#include <OutputDev.h>
#include <SplashOutputDev.h>
#include <fmt/core.h>
#include <splash/SplashBitmap.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/pdf/colour_profiles.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

/// Stamps, page numbers and legends come to fewer characters than this.
constexpr size_t least_typed_page = 1000;
constexpr size_t least_outlined_text = 10;
/// Beside typed text, pictures that cover fewer square points are bullets and icons.
constexpr double least_area = 400;

/// Finds where a page has pictures, without decoding them.
class PictureFinder : public OutputDev {
  public:
    explicit PictureFinder(PageSize page) : page_(page), bounds_{page.width, page.height, 0, 0, 0} {}

    const Scan& bounds() const { return bounds_; }
    double share_of_page() const { return area_ / (page_.width * page_.height); }

    double largest_area() const { return largest_area_; }
    bool covers_text() const { return covers_text_; }

    /// Poppler calls this before it draws each annotation. None is a scan of the text below it.
    static bool begin_annotation(Annot* /*annotation*/, void* self) {
        static_cast<PictureFinder*>(self)->typed_.clear();
        return true;
    }

    bool upsideDown() override { return true; }
    bool useDrawChar() override { return false; }
    bool interpretType3Chars() override { return false; }
    void drawString(GfxState* state, const GooString* text) override {
        Typed& typed = typed_.emplace_back(Typed{.bytes = text->toStr().size()});
        state->transform(state->getCurX(), state->getCurY(), &typed.x, &typed.y);
    }

    // The base class passes masked images on to drawImage, and steps over the data of inline ones.
    void drawImage(GfxState* state, Object* reference, Stream* stream, int width, int height,
                   GfxImageColorMap* colours, bool interpolate, const int* mask, bool is_inline) override {
        add_image(*state, width, height);
        OutputDev::drawImage(state, reference, stream, width, height, colours, interpolate, mask, is_inline);
    }

    void drawImageMask(GfxState* state, Object* reference, Stream* stream, int width, int height, bool invert,
                       bool interpolate, bool is_inline) override {
        add_image(*state, width, height);
        OutputDev::drawImageMask(state, reference, stream, width, height, invert, interpolate, is_inline);
    }

    // Unless a device says that it has drawn patterns and shadings, Poppler breaks them into countless
    // pieces.
    bool useTilingPatternFill() override { return true; }
    bool tilingPatternFill(GfxState* state, Gfx*, Catalog*, GfxTilingPattern* pattern, const double*,
                           int left, int top, int right, int bottom, double, double) override {
        // Some writers place a picture as a pattern that is too large to repeat.
        constexpr double most_tiles = 9;
        Dict* resources = pattern->getResDict();
        if (resources != nullptr && resources->hasKey("XObject") &&
            (1.0 * right - left) * (1.0 * bottom - top) <= most_tiles)
            add(*state, {0, 0, page_.width, page_.height});
        return true;
    }
    bool useShadedFills(int) override { return true; }
    bool functionShadedFill(GfxState*, GfxFunctionShading*) override { return true; }
    bool axialShadedFill(GfxState*, GfxAxialShading*, double, double) override { return true; }
    bool radialShadedFill(GfxState*, GfxRadialShading*, double, double) override { return true; }
    bool gouraudTriangleShadedFill(GfxState*, GfxGouraudTriangleShading*) override { return true; }
    bool patchMeshShadedFill(GfxState*, GfxPatchMeshShading*) override { return true; }

  private:
    /// A string, and where it starts.
    struct Typed {
        double x = 0;
        double y = 0;
        size_t bytes = 0;
    };

    /// An image fills the unit square.
    void add_image(const GfxState& state, int width, int height) {
        // Rules and fills are often one stretched pixel. A scan may come in strips one pixel high.
        if (!could_hold_a_word(std::max(width, height), std::max(width, height))) return;
        const double* matrix = state.getCTM();
        const double left = matrix[4] + std::min(matrix[0], 0.0) + std::min(matrix[2], 0.0);
        const double top = matrix[5] + std::min(matrix[1], 0.0) + std::min(matrix[3], 0.0);
        add(state,
            {left, top, left + std::abs(matrix[0]) + std::abs(matrix[2]),
             top + std::abs(matrix[1]) + std::abs(matrix[3]), 72 * width / std::hypot(matrix[0], matrix[1])});
    }

    void add(const GfxState& state, const Scan& picture) {
        Scan clip{};
        state.getClipBBox(&clip.left, &clip.top, &clip.right, &clip.bottom);
        const double left = std::max({picture.left, clip.left, 0.0});
        const double top = std::max({picture.top, clip.top, 0.0});
        const double right = std::min({picture.right, clip.right, page_.width});
        const double bottom = std::min({picture.bottom, clip.bottom, page_.height});
        if (!(left < right && top < bottom)) return;
        const double area = (right - left) * (bottom - top);
        area_ += area;
        largest_area_ = std::max(largest_area_, area);
        if (2 * area > page_.width * page_.height) {
            size_t covered = 0;
            for (const auto& [x, y, bytes] : std::exchange(typed_, {}))
                covered += x >= left && x <= right && y >= top && y <= bottom ? bytes : 0;
            covers_text_ |= covered >= least_typed_page;
        }
        bounds_ = {std::min(bounds_.left, left), std::min(bounds_.top, top), std::max(bounds_.right, right),
                   std::max(bounds_.bottom, bottom), std::max(bounds_.dots_per_inch, picture.dots_per_inch)};
    }

    PageSize page_;
    Scan bounds_;
    double area_ = 0;
    double largest_area_ = 0;
    /// Since the last large picture.
    std::vector<Typed> typed_;
    bool covers_text_ = false;
};

class Renderer : public SplashOutputDev {
  public:
    Renderer(SplashColorPtr paper, const std::vector<Ref>& shown_fonts)
        : SplashOutputDev(splashModeMono8, 1, false, paper), shown_fonts_(shown_fonts) {}

    bool interpretType3Chars() override { return !shown_fonts_.empty(); }
    /// True means that the character needs no drawing.
    bool beginType3Char(GfxState* state, double x, double y, double dx, double dy, CharCode code,
                        const Unicode* characters, int count) override {
        return !shows(*state) ||
               SplashOutputDev::beginType3Char(state, x, y, dx, dy, code, characters, count);
    }
    void drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x, double origin_y,
                  CharCode code, int code_size, const Unicode* characters, int count) override {
        if (shows(*state))
            SplashOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, code_size, characters,
                                      count);
    }

  private:
    bool shows(const GfxState& state) const {
        return state.getFont() && std::ranges::count(shown_fonts_, *state.getFont()->getID()) > 0;
    }

    const std::vector<Ref>& shown_fonts_;
};

bool has_external_objects(Page& page) {
    Dict* resources = page.getResourceDict();
    const Object objects = resources != nullptr ? resources->lookup("XObject") : Object(objNull);
    return objects.isDict() && objects.dictGetLength() > 0;
}

}  // namespace

std::optional<Scan> find_scan(Page& page, const PageText& text) {
    if (text.is_recognised) return std::nullopt;
    const PageSize size = size_of(page);
    const size_t typed = text.visible;
    if (!text.unreadable_fonts.empty())
        return Scan{0, 0, size.width, size.height, 300, text.unreadable_fonts};
    // Logos and charts have such shapes too.
    if (text.outlines >= least_outlined_text && text.outlines * (typed < least_typed_page ? 4 : 1) > typed)
        return Scan{0, 0, size.width, size.height};
    if (!text.has_pictures) return std::nullopt;

    PictureFinder finder(size);
    const WithoutColourProfiles quickly;
    page.display(&finder, 72, 72, 0, true, false, false, nullptr, nullptr, PictureFinder::begin_annotation,
                 &finder);
    if (finder.largest_area() <= (typed == 0 ? 0 : least_area) && finder.share_of_page() < 0.01)
        return std::nullopt;
    // Inline images and those of annotations are mostly logos and signatures, where a page is full of text.
    if (typed >= least_typed_page && !has_external_objects(page) && finder.share_of_page() < 0.05)
        return std::nullopt;
    // Some OCR programs leave their text in ink, and lay the scan over it.
    if (finder.covers_text()) return std::nullopt;
    Scan scan = finder.bounds();
    // A masked picture can be much coarser than the mask that holds its text.
    scan.dots_per_inch = std::clamp(2 * scan.dots_per_inch, 200.0, 300.0);
    return scan;
}

std::string render(PDFDoc& document, Page& page, const Scan& scan) {
    constexpr double longest_side = 30'000;
    const double width = scan.right - scan.left;
    const double height = scan.bottom - scan.top;
    const double scale =
        std::min({scan.dots_per_inch / 72, std::sqrt(most_recognised_pixels / (width * height)),
                  longest_side / std::max(width, height)});
    const auto dots = [&](double points) { return static_cast<int>(std::lround(points * scale)); };
    SplashColor white = {0xFF};
    Renderer renderer(white, scan.shown_fonts);
    renderer.startDoc(&document);
    page.displaySlice(&renderer, 72 * scale, 72 * scale, 0, true, false, dots(scan.left), dots(scan.top),
                      std::max(dots(width), 1), std::max(dots(height), 1), false);

    SplashBitmap& bitmap = *renderer.getBitmap();
    // Poppler makes do with one pixel when it has no memory for more.
    if (bitmap.getDataPtr() == nullptr || bitmap.getWidth() + 1 < dots(width)) throw std::bad_alloc();
    return fmt::format("P5\n{} {}\n255\n", bitmap.getWidth(), bitmap.getHeight())
        .append(reinterpret_cast<const char*>(bitmap.getDataPtr()),
                static_cast<size_t>(bitmap.getWidth()) * bitmap.getHeight());
}

}  // namespace windrow::formats
