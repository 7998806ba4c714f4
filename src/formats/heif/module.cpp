// A module of its own, as its video codecs would slow the start of every other recognition.
#include "formats/sdk/format_module.h"

#include <fmt/core.h>
#include <libheif/heif.h>

#include <array>
#include <memory>

#include "formats/sdk/recognition.h"
#include "formats/sdk/registry.h"

namespace windrow::formats {
namespace {

void check(const heif_error& error) {
    if (error.code == heif_error_Memory_allocation_error) throw std::bad_alloc();
    if (error.code != heif_error_Ok)
        throw Trouble(Status::partial, "its pixels are damaged, or in an encoding that libheif lacks");
}

/// The main picture as a PGM file, on white.
std::string decode(std::string_view file) {
    const std::unique_ptr<heif_context, void (*)(heif_context*)> context(heif_context_alloc(),
                                                                         heif_context_free);
    heif_context_set_max_decoding_threads(context.get(), 0);
    check(heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr));
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(context.get(), &handle));
    heif_image* decoded = nullptr;
    const heif_error error =
        heif_decode_image(handle, &decoded, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, nullptr);
    heif_image_handle_release(handle);
    check(error);
    const std::unique_ptr<heif_image, void (*)(const heif_image*)> image(decoded, heif_image_release);

    const int width = heif_image_get_width(decoded, heif_channel_interleaved);
    const int height = heif_image_get_height(decoded, heif_channel_interleaved);
    int stride = 0;
    const uint8_t* row = heif_image_get_plane_readonly(decoded, heif_channel_interleaved, &stride);
    std::string grey = fmt::format("P5\n{} {}\n255\n", width, height);
    for (int y = 0; y < height; ++y, row += stride) {
        for (const uint8_t* rgba = row; rgba < row + ptrdiff_t{4} * width; rgba += 4)
            grey += static_cast<char>(255 -
                                      (255 - (3 * rgba[0] + 5 * rgba[1] + 2 * rgba[2]) / 10) * rgba[3] / 255);
    }
    return grey;
}

void parse_pixels(const Input& input, Sink& sink) {
    std::string buffer;
    const std::string grey = decode(input.content.read(0, input.content.size(), buffer));
    parse_as_typed({.content = Content(grey), .type = pixels_type, .settings = input.settings}, sink);
}

constexpr auto heif_formats = std::to_array<Format>({{heif_pixels_type, parse_pixels}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::heif_formats;
}
