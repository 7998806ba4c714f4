// Formats of which only the size is parsed. Their XMP and EXIF are made to be found by scanning.
#include <charconv>

#include "base/ascii.h"
#include "formats/images/image.h"
#include "formats/images/xmp.h"

namespace windrow::formats {

constexpr size_t npos = std::string_view::npos;

void scan_for_metadata(std::string_view bytes, Description& description) {
    if (const size_t start = bytes.find("<x:xmpmeta"); start != npos)
        read_xmp(bytes.substr(0, bytes.find("<?xpacket end", start)).substr(start), description);
    for (const char* order : {"II*", "MM"}) {
        if (const size_t start = bytes.find(std::string(exif_mark) + order); start != npos)
            read_exif(bytes.substr(start), description);
    }
}

/// Tiles and thumbnails state their sizes too, but the main picture is the largest.
void read_heif(std::string_view bytes, Image& image) {
    constexpr std::string_view size_box{"\0\0\0\x14ispe\0\0\0\0", 12};
    scan_for_metadata(bytes, image.description);
    image.decoder = heif_pixels_type;
    Image::Page& largest = image.pages.emplace_back();
    for (size_t at = 0; (at = bytes.find(size_box, at)) != npos;) {
        ByteReader in(bytes.substr(at += size_box.size()));
        const Image::Page page{take_number(in, 4), take_number(in, 4), 40};
        if (page.width * page.height > largest.width * largest.height) largest = page;
    }
}

void read_jpeg_2000(std::string_view bytes, Image& image) {
    scan_for_metadata(bytes, image.description);
    ByteReader in(bytes);
    in.take(bytes.find("\xFF\x4F\xFF\x51"));
    in.take(8);
    Image::Page page{take_number(in, 4), take_number(in, 4)};
    in.take(24);
    // OpenJPEG takes four bytes for each sample.
    page.decoded_bits = 32 * take_number(in, 2) + 32;
    image.pages.push_back(page);
}

void read_photoshop(std::string_view bytes, Image& image) {
    ByteReader in(bytes);
    in.take(14);
    const uint64_t height = take_number(in, 4);
    image.pages.push_back({take_number(in, 4), height, 64});
    in.take(4);
    in.take(take_number(in, 4));
    const std::string_view resources = in.take(take_number(in, 4));
    scan_for_metadata(resources, image.description);
    read_photoshop_resources(resources, image.description);
}

void read_pnm(std::string_view bytes, Image& image) {
    ByteReader in(bytes);
    const char kind = in.take(2)[1];
    const auto take_side = [&] {
        while (!in.done() && !is_digit(in.rest()[0])) in.take(in.rest()[0] == '#' ? in.rest().find('\n') : 1);
        uint64_t side = 0;
        in.take(std::from_chars(in.rest().begin(), in.rest().end(), side).ptr - in.rest().begin());
        return side;
    };
    image.pages.push_back({take_side(), take_side(), kind == '1' || kind == '4' ? 2U : 32U});
}

}  // namespace windrow::formats
