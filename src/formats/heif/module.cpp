// A module of its own, as its video codecs would slow the start of every other recognition.
#include "formats/sdk/format_module.h"

#include <fmt/core.h>
#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "formats/sdk/page_sources.h"
#include "formats/sdk/recognition.h"
#include "formats/sdk/registry.h"

namespace windrow::formats {
namespace {

void check(const heif_error& error) {
    if (error.code == heif_error_Memory_allocation_error) throw std::bad_alloc();
    if (error.code != heif_error_Ok)
        throw Trouble(Status::partial, "its pixels are damaged, or in an encoding that libheif lacks");
}

enum class Tones : uint8_t { grey, colours };

/// A picture as a PGM or PPM file, on white.
std::string decode(heif_context* context, heif_item_id picture, Tones tones) {
    heif_image_handle* handle = nullptr;
    check(heif_context_get_image_handle(context, picture, &handle));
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
    std::string file = fmt::format("P{}\n{} {}\n255\n", tones == Tones::grey ? 5 : 6, width, height);
    for (int y = 0; y < height; ++y, row += stride) {
        for (const uint8_t* rgba = row; rgba < row + ptrdiff_t{4} * width; rgba += 4) {
            const auto add = [&](int tone) { file += static_cast<char>(255 - (255 - tone) * rgba[3] / 255); };
            if (tones == Tones::grey) add((3 * rgba[0] + 5 * rgba[1] + 2 * rgba[2]) / 10);
            if (tones == Tones::colours) std::for_each_n(rgba, 3, add);
        }
    }
    return file;
}

void for_each_picture(const Input& input, Tones tones, const std::function<void(std::string_view)>& take) {
    std::string buffer;
    const std::string_view file = input.content.read(0, input.content.size(), buffer);
    const std::unique_ptr<heif_context, void (*)(heif_context*)> context(heif_context_alloc(),
                                                                         heif_context_free);
    heif_context_set_max_decoding_threads(context.get(), 0);
    check(heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr));
    // Tiles, thumbnails and depth maps are not among these.
    const int count = heif_context_get_number_of_top_level_images(context.get());
    std::vector<heif_item_id> pictures(count);
    heif_context_get_list_of_top_level_image_IDs(context.get(), pictures.data(), count);
    for (const heif_item_id picture : pictures) take(decode(context.get(), picture, tones));
}

void parse_pixels(const Input& input, Sink& sink) {
    for_each_picture(input, Tones::grey, [&](std::string_view grey) {
        parse_as_typed({.content = Content(grey), .type = pixels_type, .settings = input.settings}, sink);
    });
}

void give_pictures(const Input& input, Sink& sink) {
    uint64_t count = 0;
    for_each_picture(input, Tones::colours, [&](std::string_view file) {
        sink.begin_child({count++});
        sink.child_bytes(file);
        sink.end_child({});
    });
}

constexpr auto heif_formats =
    std::to_array<Format>({{heif_pixels_type, parse_pixels}, {heif_pictures_type, give_pictures}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::heif_formats;
}
