#include "formats/pages/cut_cells.h"

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "formats/pages/artwork.h"

namespace windrow::formats {
namespace {

/// Collects the letters that no clip hides.
struct LetterDevice {
    fz_device device;
    std::string* letters;
};

void take_letters(fz_context* context, fz_device* device, const fz_text* text, fz_matrix transform,
                  fz_colorspace* /*space*/, const float* /*colour*/, float /*opacity*/,
                  fz_color_params /*options*/) {
    const fz_rect clip = fz_expand_rect(fz_device_current_scissor(context, device), 1);
    std::string& letters = *reinterpret_cast<LetterDevice*>(device)->letters;
    mupdf::call_back([&] {
        for (const fz_text_span* span = text->head; span != nullptr; span = span->next) {
            for (const fz_text_item& item : std::span(span->items, span->len)) {
                const auto letter = static_cast<char>(item.ucs);
                if (item.ucs == letter && is_letter(letter) &&
                    fz_is_point_inside_rect(fz_transform_point_xy(item.x, item.y, transform), clip) != 0)
                    letters += letter;
            }
        }
    });
}

}  // namespace

bool shows_all_words(PdfDocument& pdf, std::string_view cells) {
    // TRUE and the name of a month may be spelled otherwise.
    constexpr ptrdiff_t shortest_word = 6;
    // This bounds the time.
    constexpr size_t most_words = 5000;
    std::string shown;
    for (size_t page = 0; page < pdf.pages().size(); ++page) {
        const Device device(mupdf::call(fz_new_device_of_size, sizeof(LetterDevice)));
        device->fill_text = take_letters;
        reinterpret_cast<LetterDevice*>(device.get())->letters = &shown;
        draw_whole(artwork_of(pdf.load_page(page)), device, fz_identity);
    }
    std::set<std::string_view> found;
    for (auto end = cells.begin(); end != cells.end() && found.size() < most_words;) {
        const auto start = std::find_if(end, cells.end(), is_letter);
        end = std::find_if_not(start, cells.end(), is_letter);
        const std::string_view word(start, end);
        if (end - start >= shortest_word && found.insert(word).second &&
            shown.find(word) == std::string::npos)
            return false;
    }
    return true;
}

}  // namespace windrow::formats
