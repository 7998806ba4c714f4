#include "formats/ocr/pixels.h"

#include <openssl/sha.h>

#include <cmath>

#include "base/bytes.h"
#include "formats/ocr/decoders.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

/// Tesseract counts in 16 bits.
constexpr double longest_side = 32'000;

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
    const int backdrop = backdrop_for(*pixels, *grey);
    for (int y = 0; y < pixGetHeight(grey.get()); ++y) {
        const l_uint32* colours = pixGetData(pixels.get()) + ptrdiff_t{y} * pixGetWpl(pixels.get());
        l_uint32* row = pixGetData(grey.get()) + ptrdiff_t{y} * pixGetWpl(grey.get());
        for (int x = 0, width = pixGetWidth(grey.get()); x < width; ++x) {
            const auto opacity = static_cast<int>(colours[x] >> L_ALPHA_SHIFT & 0xFF);
            l_setDataByte(row, x, backdrop - (backdrop - l_getDataByte(row, x)) * opacity / 255);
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

int backdrop_for(Pix& colours, Pix& grey) {
    constexpr int light = 200;
    constexpr int dark_grey = 96;
    uint64_t sum = 0;
    uint64_t weight = 0;
    for (int y = 0; y < pixGetHeight(&grey); y += 2) {
        const l_uint32* colour_row = pixGetData(&colours) + ptrdiff_t{y} * pixGetWpl(&colours);
        l_uint32* row = pixGetData(&grey) + ptrdiff_t{y} * pixGetWpl(&grey);
        for (int x = 0, width = pixGetWidth(&grey); x < width; ++x) {
            const uint64_t opacity = colour_row[x] >> L_ALPHA_SHIFT & 0xFF;
            sum += opacity * GET_DATA_BYTE(row, x);
            weight += opacity;
        }
    }
    return sum > light * weight ? dark_grey : 255;
}

Pixels decode_page(std::string_view file, uint64_t part) {
    setMsgSeverity(L_SEVERITY_NONE);
    Pixels pixels = decode(file, part);
    if (!pixels)
        throw Trouble(Status::partial,
                      "its pixels are damaged, or in an encoding that Windrow cannot decode");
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

}  // namespace windrow::formats
