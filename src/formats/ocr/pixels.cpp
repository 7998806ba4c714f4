#include "formats/ocr/pixels.h"

#include <openssl/sha.h>

#include <cmath>

#include "base/bytes.h"
#include "formats/recognition.h"

namespace windrow {
namespace {

/// Tesseract counts in 16 bits.
constexpr double longest_side = 32'000;

Pix* decode(std::string_view file, size_t tiff_directory) {
    const auto* bytes = reinterpret_cast<const l_uint8*>(file.data());
    if (tiff_directory != 0) return pixReadMemFromMultipageTiff(bytes, file.size(), &tiff_directory);
    if (!file.starts_with("\xFF\xD8")) return pixReadMem(bytes, file.size());
    int width = 0;
    int height = 0;
    if (readHeaderMemJpeg(bytes, file.size(), &width, &height, nullptr, nullptr, nullptr) != 0)
        return nullptr;
    int reduction = 1;
    while (reduction < 8 && 1.0 * width * height / reduction / reduction > 2 * most_recognised_pixels)
        reduction *= 2;
    return pixReadMemJpeg(bytes, file.size(), 0, reduction, nullptr, L_JPEG_CONTINUE_WITH_BAD_DATA);
}

Pixels to_grey(Pixels pixels) {
    if (PIXCMAP* palette = pixGetColormap(pixels.get())) {
        int is_opaque = 1;
        pixcmapIsOpaque(palette, &is_opaque);
        if (is_opaque == 0) pixels = own(pixRemoveColormap(pixels.get(), REMOVE_CMAP_WITH_ALPHA));
    }
    if (pixGetDepth(pixels.get()) != 32 || pixGetSpp(pixels.get()) != 4)
        return own(pixConvertTo8(pixels.get(), 0));

    // In grey and in place, as blending in colour would take two more copies.
    Pixels grey = own(pixConvertRGBToLuminance(pixels.get()));
    for (int y = 0; y < pixGetHeight(grey.get()); ++y) {
        const l_uint32* colours = pixGetData(pixels.get()) + ptrdiff_t{y} * pixGetWpl(pixels.get());
        l_uint32* row = pixGetData(grey.get()) + ptrdiff_t{y} * pixGetWpl(grey.get());
        for (int x = 0, width = pixGetWidth(grey.get()); x < width; ++x) {
            const auto opacity = static_cast<int>(colours[x] >> L_ALPHA_SHIFT & 0xFF);
            l_setDataByte(row, x, 255 - (255 - l_getDataByte(row, x)) * opacity / 255);
        }
    }
    return grey;
}

/// How much taller than wide a pixel is, as in a fax.
double pixel_aspect(Pix& pixels) {
    const double aspect = 1.0 * pixGetXRes(&pixels) / std::max(pixGetYRes(&pixels), 1);
    return aspect > 1.5 && aspect < 2.5 ? aspect : 1;
}

}  // namespace

Pixels own(Pix* made) {
    if (made == nullptr) throw std::bad_alloc();
    return Pixels(made);
}

Pixels decode_page(std::string_view file, uint64_t tiff_directory) {
    setMsgSeverity(L_SEVERITY_NONE);
    Pixels pixels(decode(file, tiff_directory));
    if (!pixels)
        throw Trouble(Status::partial, "its pixels are damaged, or in an encoding that Leptonica lacks");
    const double aspect = pixel_aspect(*pixels);
    const double width = pixGetWidth(pixels.get());
    const double height = pixGetHeight(pixels.get()) * aspect;
    const double scale = std::min(
        {1.0, std::sqrt(most_recognised_pixels / (width * height)), longest_side / std::max(width, height)});

    // A large drawing in black and white would not fit in memory in grey.
    if (scale < 0.5 && pixGetDepth(pixels.get()) == 1 && pixGetColormap(pixels.get()) == nullptr)
        pixels = own(pixScaleToGray(pixels.get(), static_cast<float>(scale)));
    pixels = to_grey(std::move(pixels));
    const int new_width = std::max(static_cast<int>(width * scale), 1);
    const int new_height = std::max(static_cast<int>(height * scale), 1);
    if (new_width != pixGetWidth(pixels.get()) || new_height != pixGetHeight(pixels.get())) {
        const auto across = static_cast<float>(1.0 * new_width / pixGetWidth(pixels.get()));
        const auto down = static_cast<float>(1.0 * new_height / pixGetHeight(pixels.get()));
        pixels = own(pixScaleGeneral(pixels.get(), across, down, 0, 0));
    }
    // Stated resolutions are often wrong. Without one, Tesseract judges by the size of the type.
    pixSetResolution(pixels.get(), 0, 0);
    pixSetPadBits(pixels.get(), 0);
    return pixels;
}

uint64_t count_pixels(Pix& pixels) {
    return static_cast<uint64_t>(pixGetWidth(&pixels)) * pixGetHeight(&pixels);
}

std::string digest_of(Pix& pixels) {
    const auto sha256 = [](const void* bytes, size_t size) {
        std::string digest(SHA256_DIGEST_LENGTH, '\0');
        if (SHA256(static_cast<const unsigned char*>(bytes), size,
                   reinterpret_cast<unsigned char*>(digest.data())) == nullptr)
            throw std::runtime_error("OpenSSL cannot compute SHA-256");
        return digest;
    };
    std::string summary =
        sha256(pixGetData(&pixels), sizeof(l_uint32) * pixGetWpl(&pixels) * pixGetHeight(&pixels));
    append_varint(summary, pixGetWidth(&pixels));
    return sha256(summary.data(), summary.size());
}

}  // namespace windrow
