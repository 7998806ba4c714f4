#include "base/error.h"
#include "base/parsing.h"
#include "formats/images/image.h"
#include "formats/images/xmp.h"

namespace windrow::formats {
namespace {

using namespace std::string_view_literals;

enum Marker : uint8_t { start_of_scan = 0xDA, app1 = 0xE1, app13 = 0xED, comment = 0xFE };

bool starts_frame(unsigned marker) {
    return (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

Image::Page read_frame(ByteReader in, unsigned marker) {
    in.take(1);
    const uint64_t height = take_number(in, 2);
    const uint64_t width = take_number(in, 2);
    // A sequential JPEG is scaled as it is decoded. A progressive one needs all its coefficients at once.
    const bool is_progressive = (marker & 3) == 2;
    return {width, height, is_progressive ? 8 * (take_number(in, 1) + 1) : 1};
}

/// Skips stray bytes, padding and the markers that have no segment, as decoders do.
unsigned next_marker(ByteReader& in) {
    for (unsigned previous = 0;;) {
        const unsigned byte = in.fixed<uint8_t>();
        if (previous == 0xFF && byte >= 0xC0 && byte != 0xFF && (byte < 0xD0 || byte > 0xD8)) return byte;
        previous = byte;
    }
}

}  // namespace

void read_jpeg(std::string_view bytes, Image& image) {
    constexpr size_t extension_header_size = 40;
    ByteReader in(bytes);
    // These two can be spread over several segments.
    std::string resources;
    std::string extended_xmp;
    for (unsigned marker = 0; (marker = next_marker(in)) != start_of_scan;) {
        std::string_view segment = in.take(std::max<uint64_t>(take_number(in, 2), 2) - 2);
        if (starts_frame(marker) && image.pages.empty()) {
            image.pages.push_back(read_frame(ByteReader(segment), marker));
        } else if (marker == comment) {
            image.description.add(Field::body, segment);
        } else if (marker == app13 && take_prefix(segment, "Photoshop 3.0\0"sv)) {
            resources += segment;
        } else if (marker != app1) {
            continue;
        } else if (segment.starts_with(exif_mark)) {
            read_exif(segment, image.description);
        } else if (take_prefix(segment, "http://ns.adobe.com/xap/1.0/\0"sv)) {
            read_xmp(segment, image.description);
        } else if (take_prefix(segment, "http://ns.adobe.com/xmp/extension/\0"sv)) {
            extended_xmp += segment.substr(std::min(segment.size(), extension_header_size));
        }
    }
    if (!extended_xmp.empty()) read_xmp(extended_xmp, image.description);
    read_photoshop_resources(resources, image.description);
    if (in.rest().rfind("\xFF\xD9") == std::string_view::npos) throw DamageError("no end of image");
}

}  // namespace windrow::formats
