#include "formats/images/image.h"
#include "formats/images/xmp.h"

namespace windrow::formats {
namespace {

Image::Page read_size(std::string_view type, ByteReader in) {
    constexpr uint64_t mask = 0x3FFF;
    if (type == "VP8X") {
        in.take(4);
        return {take_number(in, 3, false) + 1, take_number(in, 3, false) + 1};
    }
    const bool is_lossless = type == "VP8L";
    in.take(is_lossless ? 1 : 6);
    const uint64_t bits = in.fixed<uint32_t>();
    if (is_lossless) return {(bits & mask) + 1, (bits >> 14 & mask) + 1, 64};
    return {bits & mask, bits >> 16 & mask};
}

}  // namespace

void read_webp(std::string_view bytes, Image& image) {
    ByteReader in(bytes);
    in.take(4);
    const uint64_t end = uint64_t{in.fixed<uint32_t>()} + 8;
    in.take(4);
    size_t frames = 0;
    while (bytes.size() - in.rest().size() < end) {
        const std::string_view type = in.take(4);
        const std::string_view chunk = in.take(in.fixed<uint32_t>());
        if (!in.done()) in.take(chunk.size() % 2);
        if (type.starts_with("VP8") && image.pages.empty())
            image.pages.push_back(read_size(type, ByteReader(chunk)));
        if (type == "ANMF" && ++frames > 1) image.has_unread_frames = true;
        if (type == "EXIF") read_exif(chunk, image.description);
        if (type == "XMP ") read_xmp(chunk, image.description);
    }
}

}  // namespace windrow::formats
