// The text and bitmaps of Windows metafiles, as in [MS-EMF], [MS-EMFPLUS] and [MS-WMF].
#include <cstdlib>

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/images/image.h"
#include "formats/sdk/utf16.h"

namespace windrow::formats {
namespace {

std::string_view part_of(std::string_view record, uint64_t offset, uint64_t size) {
    ByteReader in(record);
    in.take(offset);
    return in.take(size);
}

template <class T = uint32_t>
T at(std::string_view record, uint64_t offset) {
    return load<T>(part_of(record, offset, sizeof(T)).data());
}

class Canvas {
  public:
    explicit Canvas(Image& image) : image_(image) {}

    /// Writers draw a line in pieces, some of a single letter. `advances` has a number for each character, or
    /// none.
    template <class Advance>
    void add_text(const std::string& text, int64_t x, int64_t y, std::string_view advances) {
        const auto count = static_cast<int64_t>(advances.size() / sizeof(Advance));
        int64_t width = 0;
        for (ByteReader in(advances); in.rest().size() >= sizeof(Advance);) width += in.fixed<Advance>();
        if (!image_.drawn_text.empty() && (y != y_ || count == 0 || std::abs(x - end_) * count * 3 > width))
            image_.drawn_text += y != y_ ? '\n' : ' ';
        image_.drawn_text += text;
        y_ = y;
        end_ = x + width;
    }

    void add_text(const std::string& text, int64_t y) { add_text<int32_t>(text, 0, y, {}); }

    /// `header` ends with its palette.
    void add_bitmap(std::string_view header, std::string_view bits) {
        constexpr uint64_t largest_icon = 64;
        constexpr uint32_t file_header_size = 14;
        constexpr size_t info_header_size = 40;
        if (header.size() < info_header_size) return;
        const auto start = static_cast<uint32_t>(file_header_size + header.size());
        std::string file = "BM";
        for (const uint32_t number : {static_cast<uint32_t>(start + bits.size()), 0U, start})
            file += bytes_of(number);
        Image bitmap;
        read_bmp(file.append(header), bitmap);
        Image::Page& page = bitmap.pages[0];
        if (std::max(page.width, page.height) <= largest_icon) return;
        page.file = std::move(file.append(bits));
        image_.pages.push_back(std::move(page));
    }

    void add_packed_bitmap(std::string_view bitmap) {
        constexpr uint32_t bit_fields = 3;
        if (bitmap.size() < 40) return;
        const auto depth = at<uint16_t>(bitmap, 14);
        uint64_t colours = at(bitmap, 32);
        if (colours == 0 && depth <= 8) colours = uint64_t{1} << depth;
        if (at(bitmap, 0) == 40 && at(bitmap, 16) == bit_fields) colours += 3;
        const std::string_view header = bitmap.substr(0, at(bitmap, 0) + 4 * colours);
        add_bitmap(header, bitmap.substr(header.size()));
    }

  private:
    Image& image_;
    int64_t y_ = 0;
    int64_t end_ = 0;
};

void read_emf_text(std::string_view record, size_t unit, Canvas& canvas, Image& image) {
    constexpr uint32_t glyph_indexes = 0x10;
    const uint64_t count = at(record, 44);
    if ((at(record, 52) & glyph_indexes) != 0) {
        image.has_unnamed_glyphs |= count > 0;
        return;
    }
    if (count == 0) return;
    const std::string_view text = part_of(record, at(record, 48), count * unit);
    const size_t advances = record.size() >= 76 ? at(record, 72) : 0;
    canvas.add_text<int32_t>(
        unit == 2 ? from_utf16(text) : extract::to_utf8(text), at<int32_t>(record, 36),
        at<int32_t>(record, 40),
        advances > 0 && advances < record.size() ? record.substr(advances, 4 * count) : "");
}

void read_small_text(std::string_view record, Canvas& canvas) {
    constexpr uint32_t no_rectangle = 0x100;
    constexpr uint32_t narrow = 0x200;
    const uint32_t options = at(record, 20);
    const bool is_narrow = (options & narrow) != 0;
    const std::string_view text = part_of(record, (options & no_rectangle) != 0 ? 36 : 52,
                                          uint64_t{at(record, 16)} * (is_narrow ? 1 : 2));
    canvas.add_text(is_narrow ? extract::from_code_page(text, 1252) : from_utf16(text),
                    at<int32_t>(record, 12));
}

void read_emf_plus(std::string_view records, Canvas& canvas) {
    constexpr uint16_t draw_string = 0x401C;
    constexpr size_t header_size = 12;
    while (records.size() >= header_size && at(records, 4) >= header_size) {
        const std::string_view record = records.substr(0, at(records, 4));
        records.remove_prefix(record.size());
        if (at<uint16_t>(record, 0) == draw_string)
            canvas.add_text(from_utf16(part_of(record, 40, uint64_t{2} * at(record, 20))), at(record, 28));
    }
}

void read_emf_bitmap(std::string_view record, size_t offset, Canvas& canvas) {
    canvas.add_bitmap(part_of(record, at(record, offset), at(record, offset + 4)),
                      part_of(record, at(record, offset + 8), at(record, offset + 12)));
}

void read_wmf_text(std::string_view record, Canvas& canvas) {
    constexpr uint16_t has_rectangle = 6;
    const size_t size = at<uint16_t>(record, 10);
    if (size == 0) return;
    const size_t start = (at<uint16_t>(record, 12) & has_rectangle) != 0 ? 22 : 14;
    const std::string text = extract::to_utf8(part_of(record, start, size));
    canvas.add_text<int16_t>(text, at<int16_t>(record, 8), at<int16_t>(record, 6),
                             record.substr(std::min(start + size + size % 2, record.size()), 2 * size));
}

}  // namespace

void read_emf(std::string_view bytes, Image& image) {
    enum Type : uint8_t {
        end = 14,
        comment = 70,
        copy_bits = 76,
        stretch_bits = 77,
        set_bitmap = 80,
        stretch_bitmap = 81,
        narrow_text = 83,
        wide_text = 84,
        small_text = 108,
        blend = 114
    };
    image.is_drawing = true;
    Canvas canvas(image);
    for (ByteReader in(bytes); !in.done();) {
        const std::string_view record = in.take(at(in.rest(), 4));
        switch (at(record, 0)) {
            case end: return;
            case narrow_text: read_emf_text(record, 1, canvas, image); break;
            case wide_text: read_emf_text(record, 2, canvas, image); break;
            case small_text: read_small_text(record, canvas); break;
            case set_bitmap:
            case stretch_bitmap: read_emf_bitmap(record, 48, canvas); break;
            case copy_bits:
            case stretch_bits:
            case blend: read_emf_bitmap(record, 84, canvas); break;
            case comment:
                if (record.size() > 16 && record.substr(12, 4) == "EMF+")
                    read_emf_plus(record.substr(16), canvas);
                break;
            default: break;
        }
    }
}

void read_wmf(std::string_view bytes, Image& image) {
    enum Function : uint16_t {
        end = 0,
        text = 0x0521,
        copy_bitmap = 0x0940,
        placed_text = 0x0A32,
        stretch_bits = 0x0B41,
        stretch_bitmap = 0x0F43
    };
    image.is_drawing = true;
    Canvas canvas(image);
    ByteReader in(bytes);
    in.take(bytes.starts_with("\xD7\xCD") ? 40 : 18);
    while (!in.done()) {
        const std::string_view record = in.take(uint64_t{2} * at(in.rest(), 0));
        const auto from = [&](size_t offset) { return record.substr(std::min(offset, record.size())); };
        switch (at<uint16_t>(record, 4)) {
            case end: return;
            case text: {
                const size_t size = at<uint16_t>(record, 6);
                canvas.add_text(extract::to_utf8(part_of(record, 8, size)),
                                at<int16_t>(record, 8 + size + size % 2));
                break;
            }
            case placed_text: read_wmf_text(record, canvas); break;
            case copy_bitmap: canvas.add_packed_bitmap(from(22)); break;
            case stretch_bits: canvas.add_packed_bitmap(from(26)); break;
            case stretch_bitmap: canvas.add_packed_bitmap(from(28)); break;
            default: break;
        }
    }
}

}  // namespace windrow::formats
