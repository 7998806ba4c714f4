#include "formats/pdf/rendering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

using mupdf::call;

/// Keeps a device from drawing text in any but the given fonts. Only one may exist at a time.
class TextFilter {
  public:
    TextFilter(fz_device& device, const std::vector<const fz_font*>& fonts)
        : fonts_(fonts), original_(device) {
        current = this;
        device.fill_text = draw<&fz_device::fill_text>;
        device.stroke_text = draw<&fz_device::stroke_text>;
    }
    TextFilter(const TextFilter&) = delete;
    TextFilter& operator=(const TextFilter&) = delete;
    ~TextFilter() { current = nullptr; }

  private:
    /// MuPDF may jump out of this function, so it holds nothing with a destructor.
    template <auto method, class... Arguments>
    static void draw(fz_context* context, fz_device* device, const fz_text* text, Arguments... arguments) {
        for (const fz_text_span* span = text->head; span != nullptr; span = span->next) {
            if (std::ranges::count(current->fonts_, span->font) == 0) continue;
            fz_text_span alone = *span;
            alone.next = nullptr;
            const fz_text shown{1, &alone, &alone};
            (current->original_.*method)(context, device, &shown, arguments...);
        }
    }

    static inline const TextFilter* current = nullptr;

    const std::vector<const fz_font*>& fonts_;
    fz_device original_;
};

/// Draws `box` of the page. With `scan`, it is drawn for OCR.
Rendering render(fz_page* page, fz_rect box, float scale, const Scan* scan) {
    const auto dots = [&](float points) {
        return std::max(static_cast<int>(std::lround(points * scale)), 1);
    };
    const int width = dots(box.x1 - box.x0);
    const int height = dots(box.y1 - box.y0);
    const int channels = scan != nullptr ? 1 : 3;
    Rendering result{fmt::format("P{}\n{} {}\n255\n", scan != nullptr ? 5 : 6, width, height)};
    const size_t header_size = result.image.size();
    result.image.append(static_cast<size_t>(width) * height * channels, '\xFF');
    const mupdf::Owned<fz_pixmap, fz_drop_pixmap> pixmap(
        call(fz_new_pixmap_with_data, call(scan != nullptr ? fz_device_gray : fz_device_rgb), width, height,
             nullptr, 0, width * channels, reinterpret_cast<unsigned char*>(&result.image[header_size])));
    const mupdf::Owned<fz_device, fz_drop_device> device(call(fz_new_draw_device, fz_identity, pixmap.get()));
    std::optional<TextFilter> filter;
    if (scan != nullptr) filter.emplace(*device, scan->shown_fonts);
    mupdf::take_loss();
    try {
        // Without a usage, MuPDF hides no layer.
        call(pdf_run_page_with_usage, call(pdf_page_from_fz_page, page), device.get(),
             fz_pre_translate(fz_scale(scale, scale), -box.x0, -box.y0), scan != nullptr ? nullptr : "View",
             nullptr);
        call(fz_close_device, device.get());
    } catch (const mupdf::Damage&) {
        result.is_damaged = true;
    }
    result.is_damaged |= mupdf::take_loss();
    return result;
}

}  // namespace

Rendering render_scan(PdfDocument& document, size_t page, const Scan& scan) {
    constexpr float longest_side = 30'000;
    const fz_rect& box = scan.box;
    const float scale = std::min({scan.dots_per_inch / 72,
                                  std::sqrt(static_cast<float>(most_recognised_pixels) / area_of(box)),
                                  longest_side / std::max(box.x1 - box.x0, box.y1 - box.y0)});
    // Places count from the media box, and what is cropped off is read too.
    const Object& dictionary = document.pages()[page];
    dictionary.set("CropBox", dictionary.inherited(PDF_NAME(MediaBox)));
    return render(document.load_page(page).get(), box, scale, &scan);
}

Rendering render_page(PdfDocument& document, size_t page, int longer_side) {
    const auto loaded = document.load_page(page);
    const fz_rect box = call(fz_bound_page, loaded.get());
    const float scale = static_cast<float>(longer_side) / std::max({box.x1 - box.x0, box.y1 - box.y0, 1.0F});
    return render(loaded.get(), box, scale, nullptr);
}

}  // namespace windrow::formats
