#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/ascii.h"

// Telling UTF-16 and UTF-32 from narrow text, which extends ASCII, also where files of both were joined.
namespace windrow::extract {

/// Whether it is a control character that text does not hold.
constexpr bool is_control_byte(char byte) {
    return static_cast<unsigned char>(byte) < ' ' && !is_space(byte) && byte != 0x1A && byte != 0x1B;
}

/// Whether `head` reads as text in units of `width` bytes.
bool reads_as_wide(std::string_view head, size_t width, bool big_endian);

/// In narrow text: where a byte order mark starts a part in UTF-16, or npos.
size_t find_utf16_mark(std::string_view bytes);

/// In narrow text: whether some of it is UTF-16, with or without a mark. Quick if no byte is zero.
bool holds_utf16(std::string_view bytes);

/// Narrow text with each stretch of UTF-16 in it as UTF-8. Without a mark, only ASCII gives a stretch away,
/// and it goes on through the small alphabets.
std::string with_utf16_stretches_decoded(std::string_view bytes);

struct Utf16Part {
    /// An even number of bytes, unless they are the last.
    size_t size;
    bool is_ended = false;
};

/// How much of `bytes` goes on as UTF-16. Unless `is_last`, it may leave up to 512 bytes undecided.
Utf16Part measure_utf16(std::string_view bytes, bool is_big_endian, bool is_last);

}  // namespace windrow::extract
