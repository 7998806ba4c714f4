#include <utility>

#include "formats/images/image.h"
#include "formats/images/xmp.h"

namespace windrow::formats {
namespace {

enum Block : uint8_t { extension = 0x21, frame = 0x2C, trailer = 0x3B };
enum Label : uint8_t { plain_text = 0x01, comment = 0xFE, application = 0xFF };

void skip_palette(ByteReader& in, unsigned packed) {
    if ((packed & 0x80) != 0) in.take(uint64_t{6} << (packed & 7));
}

void read_sub_blocks(ByteReader& in, std::string* joined = nullptr) {
    while (const auto size = in.fixed<uint8_t>()) {
        const std::string_view piece = in.take(size);
        if (joined != nullptr) *joined += piece;
    }
}

void read_extension(ByteReader& in, Description& description) {
    constexpr std::string_view xmp_mark = "\x0BXMP DataXMP";
    const auto label = in.fixed<uint8_t>();
    const std::string_view start = in.rest();
    if (label == plain_text) in.take(in.fixed<uint8_t>());
    std::string text;
    read_sub_blocks(in, label == plain_text || label == comment ? &text : nullptr);
    description.add(Field::body, text);
    // XMP is not cut into sub-blocks: a trailer that starts with 01 makes it pass for them.
    const std::string_view whole = start.substr(0, start.size() - in.rest().size());
    if (label == application && whole.starts_with(xmp_mark))
        read_xmp(whole.substr(0, whole.find('\1')).substr(xmp_mark.size()), description);
}

/// Those that stay long enough to be read, and the last. To decode one, all must fit in memory.
void add_later_frames(const std::vector<uint16_t>& hundredths, uint64_t screen_pixels, Image& image) {
    constexpr uint16_t readable = 50;
    constexpr size_t most_frames = 10;
    constexpr uint64_t most_pixels = 32'000'000;
    const bool fits = screen_pixels * hundredths.size() <= most_pixels;
    for (size_t frame_number = 1; frame_number < hundredths.size(); ++frame_number) {
        const bool is_last = frame_number + 1 == hundredths.size();
        if (!is_last && hundredths[frame_number] < readable) continue;
        if (!fits || (!is_last && image.pages.size() + 1 == most_frames)) {
            image.has_unread_frames = true;
            continue;
        }
        Image::Page page = image.pages[0];
        page.part = frame_number;
        image.pages.push_back(page);
    }
}

}  // namespace

void read_gif(std::string_view bytes, Image& image) {
    ByteReader in(bytes);
    in.take(6);
    const uint64_t screen_pixels = uint64_t{in.fixed<uint16_t>()} * in.fixed<uint16_t>();
    std::vector<uint16_t> delays;
    uint16_t delay = 0;
    skip_palette(in, static_cast<unsigned char>(in.take(3)[0]));
    // Many writers omit the trailer, or leave stray bytes between blocks.
    while (!in.done()) {
        const auto block = in.fixed<uint8_t>();
        if (block == trailer) break;
        if (block == extension && in.rest().starts_with("\xF9\4") && in.rest().size() > 4)
            delay = load<uint16_t>(&in.rest()[3]);
        if (block == extension) read_extension(in, image.description);
        if (block != frame) continue;
        in.take(4);
        const Image::Page page{in.fixed<uint16_t>(), in.fixed<uint16_t>()};
        if (image.pages.empty()) image.pages.push_back(page);
        skip_palette(in, in.fixed<uint8_t>());
        in.take(1);
        read_sub_blocks(in);
        delays.push_back(std::exchange(delay, 0));
    }
    add_later_frames(delays, screen_pixels, image);
}

}  // namespace windrow::formats
