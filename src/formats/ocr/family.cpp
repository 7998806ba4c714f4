#include "formats/family.h"

#include <array>

#include "formats/ocr/engine.h"
#include "formats/ocr/pixels.h"
#include "formats/ocr/result_slot.h"
#include "formats/recognition.h"
#include "model/parse_settings.h"

namespace windrow {
namespace {

/// Enough to wait for another parser that has the same page, and then to read it four ways.
constexpr uint64_t seconds_for_page = 300;

std::string text_of(Pix& page, const ParseSettings& settings) {
    const ResultSlot slot(settings.scratch, digest_of(page));
    if (std::optional<std::string> known = slot.find()) return std::move(*known);
    std::string text = recognise(page, settings.ocr.languages);
    slot.keep(text);
    return text;
}

void parse_pixels(const Input& input, Sink& sink) {
    sink.allow_seconds(seconds_for_page);
    std::string buffer;
    const Pixels page = decode_page(input.content.read(0, input.content.size(), buffer), input.slice.begin);
    if (!is_blank(*page)) sink.value(Field::body, text_of(*page, *input.settings));
}

constexpr auto ocr_formats = std::to_array<Format>({{pixels_type, parse_pixels}});

}  // namespace
}  // namespace windrow

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    *formats = windrow::ocr_formats;
}
