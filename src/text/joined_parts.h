#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Where UTF-16 and narrow text, which extends ASCII, meet in files that were joined or appended to.
namespace windrow {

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

}  // namespace windrow
