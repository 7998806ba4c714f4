#include "formats/tables/dbf_charset.h"

#include <algorithm>
#include <vector>

#include "base/ascii.h"
#include "text/charset.h"

namespace windrow {

std::string_view charset_of_driver(uint8_t driver) {
    static const std::vector<std::pair<std::string_view, std::vector<uint8_t>>> charsets = {
        {"cp437", {0x01, 0x09, 0x0B, 0x0D, 0x0F, 0x11, 0x15, 0x18, 0x19, 0x1B}},
        {"cp737", {0x6A, 0x86}},
        {"cp850", {0x02, 0x0A, 0x0E, 0x10, 0x12, 0x14, 0x16, 0x1A, 0x1D, 0x25, 0x37}},
        {"cp852", {0x1F, 0x22, 0x23, 0x40, 0x64, 0x87}},
        {"cp857", {0x6B, 0x88}},
        {"cp860", {0x24}},
        {"cp861", {0x67}},
        {"cp863", {0x1C, 0x6C}},
        {"cp865", {0x08, 0x17, 0x66}},
        {"cp866", {0x26, 0x65}},
        {"macintosh", {0x04}},
        {"x-mac-cyrillic", {0x96}},
        {"x-mac-centraleurroman", {0x97}},
        {"x-mac-greek", {0x98}},
        {"windows-874", {0x50, 0x7C}},
        {"windows-932", {0x13, 0x7B}},
        {"windows-936", {0x4D, 0x7A}},
        {"windows-949", {0x4E, 0x79}},
        {"windows-950", {0x4F, 0x78}},
        {"windows-1250", {0xC8}},
        {"windows-1251", {0xC9}},
        {"windows-1252", {0x03, 0x58, 0x59}},
        {"windows-1253", {0xCB}},
        {"windows-1254", {0xCA}},
        {"windows-1255", {0x7D}},
        {"windows-1256", {0x7E}},
        {"windows-1257", {0xCC}}};
    for (const auto& [charset, drivers] : charsets) {
        if (std::ranges::find(drivers, driver) != drivers.end()) return charset;
    }
    return {};
}

bool reads_as_western_dos(std::string_view text) {
    // Letters in DOS. Windows has signs there that touch no word, or that stand only at a word's edge.
    constexpr std::string_view never_by_words = "\x81\x82\x83\x86\x87\x88\x89\x90\xA2\xA4";
    constexpr std::string_view never_in_words = "\x84\x85\x8B\x93\x94\x95\x99\x9B\xA1";
    // Past its end, `at` has wrapped.
    const auto has_letter = [&](size_t at) { return at < text.size() && is_letter(text[at]); };
    size_t not_ascii = 0;
    size_t dos_letters = 0;
    size_t windows_letters = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (is_ascii(c)) continue;
        ++not_ascii;
        const bool is_by_word =
            (has_letter(at - 1) && has_letter(at - 2)) || (has_letter(at + 1) && has_letter(at + 2));
        const bool is_in_word = has_letter(at - 1) && has_letter(at + 1);
        if (is_by_word && (never_by_words.find(c) != std::string_view::npos ||
                           (is_in_word && never_in_words.find(c) != std::string_view::npos)))
            ++dos_letters;
        if (static_cast<uint8_t>(c) >= 0xC0 && c != '\xE1') ++windows_letters;  // E1 is DOS's sharp s.
    }
    if (dos_letters <= windows_letters || dos_letters * 4 < not_ascii || is_utf8(text)) return false;
    return guess_charset(text) != "IBM852";  // The Central European code page shares those letters.
}

}  // namespace windrow
