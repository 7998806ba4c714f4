#include "formats/pages/pictures.h"

#include <algorithm>
#include <cmath>

#include "formats/ocr/decoders.h"
#include "formats/pages/tiff_file.h"

namespace windrow::formats {
namespace {

using mupdf::call;
using Image = mupdf::Owned<fz_image, fz_drop_image>;

/// MuPDF decodes a JPEG at the size that it needs, and knows how the camera was held. Null for other files.
Image open_jpeg(std::string_view file) {
    try {
        return Image(file.starts_with("\xFF\xD8") ? call(fz_new_image_from_buffer, buffer_of(file).get())
                                                  : nullptr);
    } catch (const mupdf::Damage&) {
        return nullptr;
    }
}

/// With 8 or 32 bits for each pixel, and no larger than a page can show.
Pixels plain_pixels(Pixels pixels) {
    constexpr float longest_side = 5000;
    const float scale =
        longest_side / static_cast<float>(std::max(pixGetWidth(pixels.get()), pixGetHeight(pixels.get())));
    const int shorter_side = std::min(pixGetWidth(pixels.get()), pixGetHeight(pixels.get()));
    // A large drawing in black and white would not fit in memory in grey.
    if (scale < 0.5F && shorter_side > 1000 && pixGetDepth(pixels.get()) == 1 &&
        pixGetColormap(pixels.get()) == nullptr)
        return own(pixScaleToGray(pixels.get(), scale));
    if (pixGetColormap(pixels.get()) != nullptr)
        pixels = own(pixRemoveColormap(pixels.get(), REMOVE_CMAP_BASED_ON_SRC));
    if (pixGetDepth(pixels.get()) != 32) return own(pixConvertTo8(pixels.get(), 0));
    if (pixGetSpp(pixels.get()) != 4) return pixels;
    const auto grey =
        static_cast<l_uint32>(backdrop_for(*pixels, *own(pixConvertRGBToLuminance(pixels.get()))));
    return own(pixAlphaBlendUniform(pixels.get(), grey * 0x01010100));
}

Image decode_image(std::string_view file, uint64_t place) {
    setMsgSeverity(L_SEVERITY_NONE);
    Pixels pixels = decode(file, place);
    if (!pixels)
        throw Trouble(Status::corrupt,
                      "its pixels are damaged, or in an encoding that Windrow cannot decode");
    const int across = pixGetXRes(pixels.get());
    const int down = pixGetYRes(pixels.get());
    pixels = plain_pixels(std::move(pixels));
    const bool is_grey = pixGetDepth(pixels.get()) == 8;
    const int width = pixGetWidth(pixels.get());
    const int height = pixGetHeight(pixels.get());
    const mupdf::Owned<fz_pixmap, fz_drop_pixmap> pixmap(
        call(fz_new_pixmap, call(is_grey ? fz_device_gray : fz_device_rgb), width, height, nullptr, 0));
    // Leptonica's words then hold their bytes in order.
    pixEndianByteSwap(pixels.get());
    for (ptrdiff_t y = 0; y < height; ++y) {
        const auto* from =
            reinterpret_cast<const unsigned char*>(pixGetData(pixels.get()) + y * pixGetWpl(pixels.get()));
        unsigned char* to = pixmap->samples + y * pixmap->stride;
        if (is_grey) std::copy_n(from, width, to);
        for (ptrdiff_t x = 0; !is_grey && x < width; ++x) std::copy_n(from + 4 * x, 3, to + 3 * x);
    }
    pixmap->xres = across;
    pixmap->yres = down;
    return Image(call(fz_new_image_from_pixmap, pixmap.get(), nullptr));
}

bool is_tiff(std::string_view file) {
    return file.starts_with("II") || file.starts_with("MM");
}

}  // namespace

PicturePlaces find_picture_places(std::string_view file) {
    if (!is_tiff(file)) return {{0}};
    PicturePlaces found;
    const TiffFile tiff(file);
    for (bool has_more = tiff.get() != nullptr; has_more;) {
        uint32_t purpose = 0;
        TIFFGetField(tiff.get(), TIFFTAG_SUBFILETYPE, &purpose);
        if ((purpose & FILETYPE_REDUCEDIMAGE) == 0 || found.places.empty())
            found.places.push_back(TIFFCurrentDirOffset(tiff.get()));
        const bool is_last = TIFFLastDirectory(tiff.get()) != 0;
        has_more = !is_last && TIFFReadDirectory(tiff.get()) != 0;
        found.is_cut_short = !is_last && !has_more;
    }
    if (found.places.empty()) throw Trouble(Status::corrupt, "its list of pages is damaged");
    return found;
}

Artwork picture_artwork(std::string_view file, uint64_t place) {
    // Stated resolutions are often wrong, so they only give a pixel's shape, which in a fax is not square.
    constexpr float points_per_pixel = 0.75;
    Image image = open_jpeg(file);
    if (!image) image = decode_image(file, place);
    const float aspect = static_cast<float>(image->xres) / static_cast<float>(std::max(image->yres, 1));
    const fz_matrix upright = call(fz_image_orientation_matrix, image.get());
    float width = points_per_pixel * static_cast<float>(image->w);
    float height =
        points_per_pixel * static_cast<float>(image->h) * (aspect > 0.4F && aspect < 2.5F ? aspect : 1);
    if (upright.a == 0) std::swap(width, height);
    const fz_matrix placed = fz_concat(upright, fz_scale(width, height));
    return {{0, 0, width, height},
            [placed, image = std::shared_ptr(std::move(image))](fz_device* device, fz_matrix transform) {
                call(fz_fill_image, device, image.get(), fz_concat(placed, transform), 1,
                     fz_default_color_params);
                return true;
            },
            false};
}

std::string as_plain_picture(std::string file) try {
    if (file.empty() || open_jpeg(file)) return file;
    const Buffer png(
        call(fz_new_buffer_from_image_as_png, decode_image(file, 0).get(), fz_default_color_params));
    return {reinterpret_cast<const char*>(png->data), png->len};
} catch (const Trouble&) {
    return {};
}

}  // namespace windrow::formats
