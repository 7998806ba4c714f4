#include "formats/sdk/format_module.h"

#include <array>

#include "formats/ocr/page_reader.h"
#include "formats/ocr/pixels.h"
#include "formats/sdk/recognition.h"
#include "formats/sdk/result_slot.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

std::string text_of(Pixels page, const ParseSettings& settings) {
    const ResultSlot slot(settings.scratch, ResultSlot::Table::pixels,
                          digest_of(*page) + settings.ocr.languages + '\n');
    slot.take();
    if (std::optional<std::string> known = slot.find()) return std::move(*known);
    std::string text = recognise(std::move(page), settings.ocr.languages);
    slot.keep(text);
    return text;
}

void parse_pixels(const Input& input, Sink& sink) {
    std::string buffer;
    Pixels page = decode_page(input.content.read(0, input.content.size(), buffer), input.slice.begin);
    sink.value(Field::body, text_of(std::move(page), *input.settings));
}

constexpr auto ocr_formats = std::to_array<Format>({{pixels_type, parse_pixels}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::ocr_formats;
}
