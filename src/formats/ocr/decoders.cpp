#include "formats/ocr/decoders.h"

#include <stb_image.h>
#include <tiffio.h>
#include <webp/demux.h>

#include <cstring>
#include <vector>

#include "formats/sdk/recognition.h"

// Leptonica reads most files. The other libraries are for the encodings that it lacks.
namespace windrow::formats {
namespace {

const l_uint8* bytes_in(std::string_view file) {
    return reinterpret_cast<const l_uint8*>(file.data());
}

/// Takes four bytes for each pixel: red, green, blue and opacity.
Pixels from_rgba(const void* rgba, int width, int height) {
    Pixels pixels = own(pixCreateNoInit(width, height, 32));
    std::memcpy(pixGetData(pixels.get()), rgba, sizeof(l_uint32) * count_pixels(*pixels));
    pixEndianByteSwap(pixels.get());
    pixSetSpp(pixels.get(), 4);
    return pixels;
}

Pixels decode_jpeg(std::string_view file) {
    int width = 0;
    int height = 0;
    if (readHeaderMemJpeg(bytes_in(file), file.size(), &width, &height, nullptr, nullptr, nullptr) != 0)
        return nullptr;
    int reduction = 1;
    while (reduction < 8 && 1.0 * width * height / reduction / reduction > 2 * most_recognised_pixels)
        reduction *= 2;
    return Pixels(
        pixReadMemJpeg(bytes_in(file), file.size(), 0, reduction, nullptr, L_JPEG_CONTINUE_WITH_BAD_DATA));
}

struct TiffSource {
    std::string_view file;
    uint64_t offset = 0;

    static tmsize_t read(void* self, void* out, tmsize_t size) {
        auto& source = *static_cast<TiffSource*>(self);
        if (source.offset >= source.file.size()) return 0;
        const size_t count = source.file.copy(static_cast<char*>(out), size, source.offset);
        source.offset += count;
        return static_cast<tmsize_t>(count);
    }
    static toff_t seek(void* self, toff_t offset, int origin) {
        auto& source = *static_cast<TiffSource*>(self);
        return source.offset = offset + (origin == SEEK_CUR   ? source.offset
                                         : origin == SEEK_END ? source.file.size()
                                                              : 0);
    }
    static toff_t size(void* self) { return static_cast<TiffSource*>(self)->file.size(); }
};

/// Tiles, and colours in separate planes.
Pixels decode_any_tiff(std::string_view file, uint64_t directory) {
    TiffSource source{file};
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(
        TIFFClientOpen(
            "", "rm", &source, TiffSource::read, TiffSource::read, TiffSource::seek, [](void*) { return 0; },
            TiffSource::size, nullptr, nullptr),
        TIFFClose);
    uint32_t width = 0;
    uint32_t height = 0;
    if (!tiff || TIFFSetSubDirectory(tiff.get(), directory) == 0 ||
        TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width) == 0 ||
        TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height) == 0 || width == 0 || height == 0)
        return nullptr;
    Pixels pixels = own(pixCreate(static_cast<int>(width), static_cast<int>(height), 32));
    if (TIFFReadRGBAImageOriented(tiff.get(), width, height, pixGetData(pixels.get()), ORIENTATION_TOPLEFT,
                                  1) == 0)
        return nullptr;
    pixEndianByteSwap(pixels.get());
    pixSetSpp(pixels.get(), 4);
    return pixels;
}

using StbPixels = std::unique_ptr<stbi_uc, void (*)(void*)>;

/// Photoshop, and BMP with bit fields or OS/2's header.
Pixels decode_with_stb(std::string_view file) {
    int width = 0;
    int height = 0;
    int channels = 0;
    const StbPixels rgba(
        stbi_load_from_memory(bytes_in(file), static_cast<int>(file.size()), &width, &height, &channels, 4),
        stbi_image_free);
    return rgba && width > 0 && height > 0 ? from_rgba(rgba.get(), width, height) : nullptr;
}

Pixels decode_gif_frame(std::string_view file, uint64_t frame) {
    int width = 0;
    int height = 0;
    int frames = 0;
    int channels = 0;
    const StbPixels rgba(stbi_load_gif_from_memory(bytes_in(file), static_cast<int>(file.size()), nullptr,
                                                   &width, &height, &frames, &channels, 4),
                         stbi_image_free);
    if (!rgba || frame >= static_cast<uint64_t>(frames)) return nullptr;
    return from_rgba(rgba.get() + frame * width * height * 4, width, height);
}

Pixels decode_first_webp_frame(std::string_view file) {
    const WebPData data{bytes_in(file), file.size()};
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder(
        WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    WebPAnimInfo animation{};
    uint8_t* rgba = nullptr;
    int time = 0;
    if (!decoder || WebPAnimDecoderGetInfo(decoder.get(), &animation) == 0 ||
        WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) == 0)
        return nullptr;
    return from_rgba(rgba, static_cast<int>(animation.canvas_width),
                     static_cast<int>(animation.canvas_height));
}

}  // namespace

Pixels decode(std::string_view file, uint64_t part) {
    if (file.starts_with("\xFF\xD8")) return decode_jpeg(file);
    if (file.starts_with("II") || file.starts_with("MM")) {
        size_t directory = part;
        Pixels pixels(pixReadMemFromMultipageTiff(bytes_in(file), file.size(), &directory));
        return pixels ? std::move(pixels) : decode_any_tiff(file, part);
    }
    if (file.starts_with("GIF") && part > 0) return decode_gif_frame(file, part);
    if (Pixels pixels{pixReadMem(bytes_in(file), file.size())}) return pixels;
    if (file.starts_with("RIFF")) return decode_first_webp_frame(file);
    return file.starts_with("BM") || file.starts_with("8BPS") ? decode_with_stb(file) : nullptr;
}

}  // namespace windrow::formats
