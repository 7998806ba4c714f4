#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "formats/sdk/description.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {

/// What is known of an image file without decoding its pixels.
struct Image {
    struct Page {
        uint64_t width = 0;
        uint64_t height = 0;
        /// The memory that decoding takes for each pixel.
        uint64_t decoded_bits = 32;
        /// As in Recognition::Picture.
        uint64_t part = 0;
        /// Of a bitmap inside a drawing.
        std::string file = {};
    };

    std::vector<Page> pages;
    Description description;
    std::string_view decoder = pixels_type;
    /// It has no size of its own, and its pages are the bitmaps in it.
    bool is_drawing = false;
    std::string drawn_text;
    /// Some of that is only numbers of glyphs in a font.
    bool has_unnamed_glyphs = false;
    /// Files that it holds, such as the PDF from which a Mac made a drawing.
    std::vector<std::string> files;
    /// It is an animation, and `pages` lacks frames that a viewer could read.
    bool has_unread_frames = false;
};

// Each of these throws DamageError where the bytes end early or make no sense, and keeps what it found.
void read_jpeg(std::string_view bytes, Image& image);
void read_png(std::string_view bytes, Image& image);
void read_gif(std::string_view bytes, Image& image);
void read_webp(std::string_view bytes, Image& image);
void read_bmp(std::string_view bytes, Image& image);
void read_tiff(std::string_view bytes, Image& image);
void read_heif(std::string_view bytes, Image& image);
void read_jpeg_2000(std::string_view bytes, Image& image);
void read_photoshop(std::string_view bytes, Image& image);
void read_pnm(std::string_view bytes, Image& image);
void read_emf(std::string_view bytes, Image& image);
void read_wmf(std::string_view bytes, Image& image);

// Editors often leave these blocks broken, which says nothing of the image. They take what can be read.
void read_exif(std::string_view bytes, Description& description);
void scan_for_metadata(std::string_view bytes, Description& description);
void read_iptc(std::string_view bytes, Description& description);
void read_photoshop_resources(std::string_view bytes, Description& description);

constexpr std::string_view exif_mark{"Exif\0\0", 6};

inline uint64_t take_number(ByteReader& in, size_t size, bool is_big_endian = true) {
    const std::string_view bytes = in.take(size);
    uint64_t number = 0;
    for (size_t at = 0; at < size; ++at)
        number = number << 8 | static_cast<unsigned char>(bytes[is_big_endian ? at : size - 1 - at]);
    return number;
}

}  // namespace windrow::formats
