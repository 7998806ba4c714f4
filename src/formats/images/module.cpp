#include "formats/sdk/format_module.h"

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "base/quantity.h"
#include "formats/images/image.h"
#include "formats/sdk/printed_text.h"
#include "formats/sdk/recognition.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

constexpr size_t largest_file = size_t{256} << 20;
constexpr uint64_t most_decoded_bytes = uint64_t{256} << 20;

/// Why the page is not to be recognised, if it is not.
Outcome refusal(const Input& input, const Image::Page& page) {
    const double pixels = static_cast<double>(page.width) * static_cast<double>(page.height);
    const OcrSettings& ocr = input.settings->ocr;
    if (ocr.enabled && input.is_in_message && pixels < static_cast<double>(ocr.least_pixels_in_mail)) {
        return {Status::pending, "a small image in a message gets no OCR; set ocr.least_pixels_in_mail=0"};
    }
    if (ocr.enabled && pixels * static_cast<double>(page.decoded_bits) > 8.0 * most_decoded_bytes) {
        return {Status::limit, fmt::format("decoding {} by {} pixels for OCR would take more than {}",
                                           page.width, page.height, format_size(most_decoded_bytes))};
    }
    return {};
}

std::string read_page(const Input& input, std::string_view bytes, const Image& image, uint64_t number,
                      Recognition& recognition) {
    const Image::Page& page = image.pages[number];
    if (!could_hold_a_word(page.width, page.height)) return {};
    if (const Outcome refused = refusal(input, page); !refused.ok()) {
        recognition.note(refused);
        return {};
    }
    return recognition.read(number, [&] {
        return Recognition::Picture{page.file.empty() ? bytes : page.file, page.part, false, image.decoder};
    });
}

void read_image(void (*read_structure)(std::string_view, Image&), const Input& input, Sink& sink) {
    std::string buffer;
    const std::string_view bytes = input.content.read(0, largest_file, buffer);
    Image image;
    Outcome damage;
    try {
        read_structure(bytes, image);
    } catch (const DamageError&) {
        damage = {Status::partial, "the image is cut short or damaged"};
    } catch (const Trouble& trouble) {
        damage = trouble.outcome();
    }
    if (image.is_drawing) {
        if (image.has_unnamed_glyphs)
            damage = {Status::partial, "some of its text is only numbers of glyphs in a font"};
    } else if (image.pages.empty() || image.pages[0].width == 0 || image.pages[0].height == 0) {
        damage = {Status::corrupt, "the image's header is missing or damaged"};
    } else {
        image.description.add(Field::body, fmt::format("{}x{}", image.pages[0].width, image.pages[0].height));
    }
    if (input.content.size() > largest_file)
        damage = {Status::limit,
                  fmt::format("only the first {} of an image are read", format_size(largest_file))};

    Recognition recognition(input, sink, image.pages.size());
    if (input.scope == Scope::pages) {
        const Slice wanted = recognition.wanted_pages();
        for (uint64_t page = wanted.begin; page < wanted.end; ++page)
            read_page(input, bytes, image, page, recognition);
        return;
    }
    image.description.write(sink);
    recognition.note(damage);
    PrintedText text(sink);
    text.add_page(image.drawn_text);
    for (uint64_t page = 0; page < image.pages.size(); ++page)
        text.add_page(read_page(input, bytes, image, page, recognition));
    text.finish();
    for (uint64_t number = 1; number <= image.files.size(); ++number) {
        sink.begin_child({number, fmt::format("object-{}", number), true});
        sink.child_bytes(image.files[number - 1]);
        sink.end_child({});
    }
    if (image.has_unread_frames && !image.pages.empty() &&
        could_hold_a_word(image.pages[0].width, image.pages[0].height))
        recognition.note({Status::partial, "some frames of the animation are not read"});
    recognition.finish();
}

template <auto ReadStructure>
void parse_image(const Input& input, Sink& sink) {
    read_image(ReadStructure, input, sink);
}

void parse_other_image(const Input& input, Sink& sink) {
    if (input.scope == Scope::pages) return;
    std::string buffer;
    const std::string_view bytes = input.content.read(0, largest_file, buffer);
    Description description;
    scan_for_metadata(bytes, description);
    description.write(sink);
    throw Trouble(Status::unsupported, fmt::format("Windrow cannot decode the pixels of {}", input.type));
}

constexpr auto image_formats = std::to_array<Format>({
    {"image/jpeg", parse_image<read_jpeg>},
    {"image/png", parse_image<read_png>},
    {"image/gif", parse_image<read_gif>},
    {"image/tiff", parse_image<read_tiff>},
    {"image/webp", parse_image<read_webp>},
    {"image/bmp", parse_image<read_bmp>},
    {"image/heic", parse_image<read_heif>},
    {"image/heif", parse_image<read_heif>},
    {"image/avif", parse_image<read_heif>},
    {"image/jp2", parse_image<read_jpeg_2000>},
    {"image/x-jp2-codestream", parse_image<read_jpeg_2000>},
    {"image/vnd.adobe.photoshop", parse_image<read_photoshop>},
    {"image/x-portable-bitmap", parse_image<read_pnm>},
    {"image/x-portable-graymap", parse_image<read_pnm>},
    {"image/x-portable-greymap", parse_image<read_pnm>},
    {"image/x-portable-pixmap", parse_image<read_pnm>},
    {"image/emf", parse_image<read_emf>},
    {"image/wmf", parse_image<read_wmf>},
    {"image/*", parse_other_image},
});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::image_formats;
}
