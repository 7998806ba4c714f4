// The text and bitmaps of Windows metafiles, as in [MS-EMF], [MS-EMFPLUS] and [MS-WMF].
#include <cstdlib>
#include <utility>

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
        if (y != y_) line_width_ = line_count_ = 0;
        line_width_ += width;
        line_count_ += count;
        // Kerning can exceed a third of a narrow letter, so a gap is measured against the line's usual one.
        const int64_t letter = line_count_ > 0 ? line_width_ / line_count_ : 0;
        // A writer that draws each letter and each space by itself may state advances that are far off.
        draws_spaces_ |= text == " ";
        const int64_t widest_gap = draws_spaces_ && count == 1 ? 2 * letter : letter / 3;
        const bool is_apart = count == 0 || std::abs(x - end_) > widest_gap;
        if (!image_.drawn_text.empty() && (y != y_ || is_apart)) image_.drawn_text += y != y_ ? '\n' : ' ';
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
    /// Of the characters on this line whose advances are known.
    int64_t line_width_ = 0;
    int64_t line_count_ = 0;
    bool draws_spaces_ = false;
};

/// `start` is that of an EmrText within the record.
void read_emf_text(std::string_view record, size_t start, size_t unit, Canvas& canvas, Image& image) {
    constexpr uint32_t glyph_indexes = 0x10;
    const uint64_t count = at(record, start + 8);
    if ((at(record, start + 16) & glyph_indexes) != 0) {
        image.has_unnamed_glyphs |= count > 0;
        return;
    }
    if (count == 0) return;
    const std::string_view text = part_of(record, at(record, start + 12), count * unit);
    const size_t advances = record.size() >= start + 40 ? at(record, start + 36) : 0;
    canvas.add_text<int32_t>(
        unit == 2 ? from_utf16(text) : extract::to_utf8(text), at<int32_t>(record, start),
        at<int32_t>(record, start + 4),
        advances > 0 && advances < record.size() ? record.substr(advances, 4 * count) : "");
}

void read_emf_texts(std::string_view record, size_t unit, Canvas& canvas, Image& image) {
    uint64_t characters = 0;
    for (size_t number = 0; number < at(record, 36); ++number) {
        const size_t start = 40 + 40 * number;
        // Each could name the same long string.
        if ((characters += at(record, start + 8)) > record.size()) throw DamageError("its strings overlap");
        read_emf_text(record, start, unit, canvas, image);
    }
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

/// Reads the EMF+ records, which lie in comments.
class EmfPlusReader {
  public:
    EmfPlusReader(Canvas& canvas, Image& image) : canvas_(canvas), image_(image) {}

    void read(std::string_view records) {
        enum Type : uint16_t { header = 0x4001, object = 0x4008, string = 0x401C, placed_string = 0x4036 };
        constexpr size_t header_size = 12;
        while (records.size() >= header_size && at(records, 4) >= header_size) {
            const std::string_view record = records.substr(0, at(records, 4));
            records.remove_prefix(record.size());
            const auto type = at<uint16_t>(record, 0);
            const auto flags = at<uint16_t>(record, 2);
            if (type == header) is_dual_ = (flags & 1) != 0;
            if (type == string)
                canvas_.add_text(from_utf16(part_of(record, 40, uint64_t{2} * at(record, 20))),
                                 at(record, 28));
            if (type == placed_string && !is_dual_) read_placed_string(record);
            if (type == object && !is_dual_) read_object(flags, record.substr(header_size, at(record, 8)));
        }
    }

  private:
    void read_placed_string(std::string_view record) {
        constexpr uint32_t holds_characters = 1;
        const uint64_t size = uint64_t{2} * at(record, 24);
        if (size == 0) return;
        if ((at(record, 16) & holds_characters) == 0) {
            image_.has_unnamed_glyphs = true;
        } else {
            canvas_.add_text(from_utf16(part_of(record, 28, size)), at(record, 28 + size + 4));
        }
    }

    /// A large object comes in pieces, which start with the size of the whole. The last may lack that.
    void read_object(uint16_t flags, std::string_view data) {
        constexpr int picture = 5;
        if ((flags >> 8 & 0x7F) != picture) return;
        const bool is_piece = (flags & 0x8000) != 0;
        const uint64_t whole_size = is_piece ? at(data, 0) : 0;
        picture_ += data.substr(is_piece ? 4 : 0);
        if (picture_.size() >= whole_size) read_picture(std::exchange(picture_, {}));
    }

    void read_picture(std::string_view picture) {
        constexpr uint32_t metafile = 2;
        constexpr uint32_t compressed = 1;
        if (at(picture, 4) == metafile) {
            image_.files.emplace_back(picture.substr(16, at(picture, 12)));
        } else if (at(picture, 24) == compressed) {
            image_.files.emplace_back(picture.substr(28));
        } else if (const uint32_t depth = at(picture, 20) >> 8 & 0xFF; depth == 24 || depth == 32) {
            // The header of a bitmap whose rows run downwards.
            std::string header;
            for (const uint32_t number : {40U, at(picture, 8), 0 - at(picture, 12), depth << 16 | 1})
                header += bytes_of(number);
            canvas_.add_bitmap(header.append(24, '\0'), picture.substr(28));
        }
    }

    Canvas& canvas_;
    Image& image_;
    /// Plain records draw the same again, for programs that lack EMF+.
    bool is_dual_ = false;
    std::string picture_;
};

/// A comment may hold the whole drawing in other formats, as a PDF if a Mac wrote it.
void read_other_formats(std::string_view record, Image& image) {
    constexpr size_t data_start = 12;
    uint64_t total = 0;
    for (size_t number = 0; number < at(record, 36); ++number) {
        const size_t entry = 40 + 16 * number;
        const std::string_view file =
            part_of(record, data_start + at(record, entry + 12), at(record, entry + 8));
        if ((total += file.size()) > record.size()) throw DamageError("its formats overlap");
        // The EMF among them is the one around it.
        if (!file.empty() && part_of(record, entry, 4) != " EMF") image.files.emplace_back(file);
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
        narrow_texts = 96,
        wide_texts = 97,
        small_text = 108,
        blend = 114,
        transparent_bits = 116
    };
    image.is_drawing = true;
    constexpr uint32_t other_formats = 0x40000004;
    Canvas canvas(image);
    EmfPlusReader plus(canvas, image);
    for (ByteReader in(bytes); !in.done();) {
        const std::string_view record = in.take(at(in.rest(), 4));
        switch (at(record, 0)) {
            case end: return;
            case narrow_text: read_emf_text(record, 36, 1, canvas, image); break;
            case wide_text: read_emf_text(record, 36, 2, canvas, image); break;
            case narrow_texts: read_emf_texts(record, 1, canvas, image); break;
            case wide_texts: read_emf_texts(record, 2, canvas, image); break;
            case small_text: read_small_text(record, canvas); break;
            case set_bitmap:
            case stretch_bitmap: read_emf_bitmap(record, 48, canvas); break;
            case copy_bits:
            case stretch_bits:
            case transparent_bits:
            case blend: read_emf_bitmap(record, 84, canvas); break;
            case comment:
                if (record.size() > 16 && record.substr(12, 4) == "EMF+") plus.read(record.substr(16));
                if (record.size() > 40 && record.substr(12, 4) == "GDIC" && at(record, 16) == other_formats)
                    read_other_formats(record, image);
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
        set_bitmap = 0x0D33,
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
            case set_bitmap: canvas.add_packed_bitmap(from(24)); break;
            case stretch_bits: canvas.add_packed_bitmap(from(26)); break;
            case stretch_bitmap: canvas.add_packed_bitmap(from(28)); break;
            default: break;
        }
    }
}

}  // namespace windrow::formats
