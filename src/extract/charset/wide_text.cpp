#include "extract/charset/wide_text.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "base/utf8.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// UTF-16 in any script has a space, a line end or some other unit with a low byte sooner than this.
constexpr size_t longest_without_control = 512;

bool is_printable(unsigned unit) {
    return unit < 0x7F && !is_control_byte(static_cast<char>(unit));
}

unsigned unit_at(std::string_view bytes, size_t at, bool is_big_endian = false) {
    const unsigned first = static_cast<uint8_t>(bytes[at]);
    const unsigned second = static_cast<uint8_t>(bytes[at + 1]);
    return is_big_endian ? first << 8 | second : second << 8 | first;
}

bool has_mark_at(std::string_view bytes, size_t at) {
    return at + 1 < bytes.size() && (unit_at(bytes, at) == 0xFEFF || unit_at(bytes, at) == 0xFFFE);
}

bool has_ascii_units(std::string_view bytes, size_t at, size_t count, bool is_big_endian = false) {
    for (; count > 0 && at + 1 < bytes.size() && is_printable(unit_at(bytes, at, is_big_endian)); at += 2)
        --count;
    return count == 0;
}

/// Where some ASCII in UTF-16 starts, or npos. From its second byte, big-endian text reads as little-endian.
size_t find_ascii_units(std::string_view bytes, size_t from) {
    constexpr size_t convincing = 6;
    for (size_t zero = from; (zero = bytes.find('\0', zero + 1)) != npos;) {
        if (has_ascii_units(bytes, zero - 1, convincing)) return zero - 1;
    }
    return npos;
}

/// Whether it is a letter of Latin, Greek, Cyrillic, Hebrew or Arabic, whose high byte no narrow text holds.
bool is_alphabetic(unsigned unit) {
    return is_printable(unit) || (unit >= 0xA0 && unit < 0x700);
}

/// Whether bytes without controls amid UTF-16 are narrow text. Any two letters are also some Chinese
/// character, so it takes pairs that are none in use: those with a space, a digit or a sign for a high byte.
bool reads_as_narrow(std::string_view bytes, bool is_big_endian, bool ends_part) {
    constexpr size_t shortest = 6;
    if (bytes.size() < shortest) return false;
    if (bytes.size() >= longest_without_control && bytes.find('\n') != npos) return true;
    size_t strays = 0;
    for (size_t at = 0; at < bytes.size();) strays += next_character(bytes, at) < 0 ? 1 : 0;
    if (strays > bytes.size() / 16) return false;
    // A line feed is also the high byte of Gurmukhi.
    const bool ends_line = bytes.ends_with('\n') && bytes[bytes.size() - 3] != '\n';
    if (ends_part && (ends_line || bytes.find('.', bytes.find('@')) != npos)) return true;
    std::bitset<128> unusual;
    for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
        const unsigned unit = unit_at(bytes, at, is_big_endian);
        if ((unit > 0x2060 && unit < 0x2080) || (unit >= 0x2E00 && unit < 0x3000) ||
            (unit >= 0x3400 && unit < 0x4E00))
            unusual.set(unit >> 8);
    }
    return unusual.count() >= 2;
}

}  // namespace

bool reads_as_wide(std::string_view head, size_t width, bool big_endian) {
    const size_t units = head.size() / width;
    size_t ascii = 0;
    size_t spaces = 0;
    size_t ascii_pairs = 0;
    size_t swapped_spaces = 0;
    size_t faults = 0;
    bool in_pair = false;
    for (size_t number = 0; number < units; ++number) {
        uint32_t unit = 0;
        for (size_t byte = 0; byte < width; ++byte) {
            const size_t at = number * width + (big_endian ? byte : width - 1 - byte);
            unit = unit << 8 | static_cast<unsigned char>(head[at]);
        }
        if (unit > 0x10FFFF) return false;
        const uint32_t low = unit & 0xFF;
        const uint32_t high = unit >> 8;
        faults += (unit < ' ' && is_control_byte(static_cast<char>(unit))) || unit == 0xFFFF ||
                  in_pair != U16_IS_TRAIL(unit);
        in_pair = U16_IS_LEAD(unit);
        ascii += unit < 0x7F;
        spaces += unit == ' ' || unit == '\n';
        ascii_pairs += low >= ' ' && low < 0x7F && high >= ' ' && high < 0x7F;
        swapped_spaces += low == 0 && (high == ' ' || high == '\n');
    }
    if (units < 2 || faults > units / 128) return false;
    if (width == 4 || 2 * ascii > units) return true;
    // Other scripts show by their spaces and line ends. ASCII with a stray zero reads as nothing but pairs.
    return spaces > 2 * swapped_spaces && 4 * ascii_pairs < 3 * units;
}

size_t find_utf16_mark(std::string_view bytes) {
    for (size_t at = bytes.find('\xFE'); at != npos; at = bytes.find('\xFE', at + 1)) {
        const size_t mark = at > 0 && bytes[at - 1] == '\xFF' ? at - 1 : at;
        if (!has_mark_at(bytes, mark)) continue;
        // The same bytes are letters within words of older charsets.
        if (mark == 0 || bytes[mark - 1] == '\n' || has_ascii_units(bytes, mark + 2, 2, mark == at))
            return mark;
    }
    return npos;
}

bool holds_utf16(std::string_view bytes) {
    return bytes.find('\0') != npos && (find_ascii_units(bytes, 0) != npos || find_utf16_mark(bytes) != npos);
}

std::string with_utf16_stretches_decoded(std::string_view bytes) {
    std::string text;
    size_t done = 0;
    for (size_t at = 0; (at = find_ascii_units(bytes, done)) != npos; done = at) {
        while (at >= done + 2 && is_alphabetic(unit_at(bytes, at - 2))) at -= 2;
        text += bytes.substr(done, at - done);
        for (; at + 1 < bytes.size() && is_alphabetic(unit_at(bytes, at)); at += 2)
            append_character(text, static_cast<int>(unit_at(bytes, at)));
    }
    return text += bytes.substr(done);
}

Utf16Part measure_utf16(std::string_view bytes, bool is_big_endian, bool is_last) {
    size_t at = 0;
    while (at + 1 < bytes.size()) {
        if (unit_at(bytes, at, is_big_endian) == 0xFFFE) return {at, true};
        size_t end = at;
        while (end < bytes.size() && !is_control_byte(bytes[end]) && !has_mark_at(bytes, end)) ++end;
        if (!is_last && end == bytes.size() && end - at < longest_without_control) return {at};
        const bool ends_part = end == bytes.size() ? is_last : has_mark_at(bytes, end);
        if (reads_as_narrow(bytes.substr(at, end - at), is_big_endian, ends_part)) return {at, true};
        at += std::max<size_t>((end - at) & ~size_t{1}, 2);
    }
    return {is_last ? bytes.size() : at};
}

}  // namespace windrow::extract
