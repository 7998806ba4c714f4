#include "formats/thumbnails/pictures.h"

#include <leptonica/allheaders.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/error.h"
#include "formats/images/image.h"
#include "model/thumbnail_request.h"

namespace windrow::formats {
namespace {

struct Free {
    void operator()(Pix* pixels) const { pixDestroy(&pixels); }
};

using Picture = std::unique_ptr<Pix, Free>;

Picture own(Pix* made) {
    if (made == nullptr) throw std::bad_alloc();
    return Picture(made);
}

/// EXIF's number for how a camera was held; 1 is upright.
uint64_t orientation_of(std::string_view jpeg) {
    constexpr uint64_t orientation_tag = 0x112;
    const size_t mark = jpeg.substr(0, size_t{64} << 10).find(exif_mark);
    if (mark == std::string_view::npos) return 1;
    const std::string_view tiff = jpeg.substr(mark + exif_mark.size());
    const auto number = [&](uint64_t offset, size_t size) {
        ByteReader in(tiff.substr(std::min(offset, tiff.size())));
        return in.rest().size() < size ? 0 : take_number(in, size, tiff.starts_with('M'));
    };
    const uint64_t directory = number(4, 4);
    for (uint64_t entry = 0; entry < number(directory, 2); ++entry) {
        if (number(directory + 2 + 12 * entry, 2) == orientation_tag)
            return number(directory + 10 + 12 * entry, 2);
    }
    return 1;
}

Picture upright(Picture picture, uint64_t orientation) {
    constexpr std::array quarter_turns = {0, 0, 0, 2, 2, 1, 1, 3, 3};
    if (orientation < 2 || orientation >= quarter_turns.size()) return picture;
    picture = own(pixRotateOrth(picture.get(), quarter_turns.at(orientation)));
    if (orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7)
        pixFlipLR(picture.get(), picture.get());
    return picture;
}

/// A JPEG decodes far faster at a fraction of its size.
Pix* decode_jpeg(const l_uint8* bytes, size_t size) {
    int width = 0;
    int height = 0;
    if (readHeaderMemJpeg(bytes, size, &width, &height, nullptr, nullptr, nullptr) != 0) return nullptr;
    int reduction = 1;
    while (reduction < 8 && std::max(width, height) / (2 * reduction) >= large_thumbnail) reduction *= 2;
    return pixReadMemJpeg(bytes, size, 0, reduction, nullptr, L_JPEG_CONTINUE_WITH_BAD_DATA);
}

/// In grey or colour, on white.
Picture opaque(Picture picture) {
    if (pixGetColormap(picture.get()) != nullptr)
        picture = own(pixRemoveColormap(picture.get(), REMOVE_CMAP_BASED_ON_SRC));
    if (pixGetDepth(picture.get()) != 32) return own(pixConvertTo8(picture.get(), 0));
    return own(pixRemoveAlpha(picture.get()));
}

/// Never enlarges it. A fax's pixels are twice as tall as wide, which `aspect` undoes.
Picture fit(Pix& picture, int longest_side, double aspect = 1) {
    const double width = pixGetWidth(&picture);
    const double height = pixGetHeight(&picture);
    const double scale = std::min(1.0, longest_side / std::max(width, height * aspect));
    const auto factor = [](double from, double to) {
        return static_cast<float>(std::max(std::round(to), 1.0) / from);
    };
    return own(pixScaleGeneral(&picture, factor(width, width * scale),
                               factor(height, height * aspect * scale), 0, 0));
}

std::string to_jpeg(Pix& picture) {
    constexpr int quality = 70;
    l_uint8* bytes = nullptr;
    size_t size = 0;
    // A comment from the original would be written too.
    pixSetText(&picture, nullptr);
    if (pixWriteMemJpeg(&bytes, &size, &picture, quality, 0) != 0) throw std::bad_alloc();
    const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(bytes, lept_free);
    return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

void Pictures::add(std::string_view file) {
    setMsgSeverity(L_SEVERITY_NONE);
    const auto* bytes = reinterpret_cast<const l_uint8*>(file.data());
    const bool is_jpeg = file.starts_with("\xFF\xD8");
    const bool is_tiff = file.starts_with("II") || file.starts_with("MM");
    size_t next_tiff_page = 0;
    do {
        Picture page(is_jpeg   ? decode_jpeg(bytes, file.size())
                     : is_tiff ? pixReadMemFromMultipageTiff(bytes, file.size(), &next_tiff_page)
                               : pixReadMem(bytes, file.size()));
        if (!page) throw Trouble(Status::partial, "its pixels cannot be decoded");
        const double aspect = 1.0 * pixGetXRes(page.get()) / std::max(pixGetYRes(page.get()), 1);
        page = fit(*opaque(std::move(page)), large_thumbnail, aspect > 1.5 && aspect < 2.5 ? aspect : 1);
        if (is_jpeg) page = upright(std::move(page), orientation_of(file));
        const bool is_small = std::max(pixGetWidth(page.get()), pixGetHeight(page.get())) <= small_thumbnail;
        uint64_t locator = 2 * pages_++;
        for (const std::string& jpeg :
             {to_jpeg(*fit(*page, small_thumbnail)), is_small ? std::string() : to_jpeg(*page)}) {
            sink_.begin_child({locator++});
            sink_.child_bytes(jpeg);
            sink_.end_child({});
        }
    } while (next_tiff_page != 0 && wants_more());
}

}  // namespace windrow::formats
