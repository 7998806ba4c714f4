#include "formats/sdk/printed_text.h"

#include <unicode/uchar.h>

#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::formats {
namespace {

constexpr int words_of_context = 4;
constexpr size_t longest_context = 200;

/// Without ligatures, direction marks and control characters, and with one kind of hyphen.
std::string plain_characters(std::string_view text) {
    constexpr int first_ligature = 0xFB00;
    constexpr std::array<std::string_view, 7> ligatures = {"ff", "fi", "fl", "ffi", "ffl", "st", "st"};
    std::string plain;
    plain.reserve(text.size());
    for (size_t at = 0; at < text.size();) {
        const int character = next_character(text, at);
        if (character < 0x80) {
            plain += character >= ' ' || character == '\n' ? static_cast<char>(character) : ' ';
        } else if (character >= first_ligature && character < first_ligature + std::ssize(ligatures)) {
            plain += ligatures[character - first_ligature];
        } else if (character == 0x2010 || character == 0xAD) {
            // On a page even a soft hyphen is one that shows.
            plain += '-';
        } else if (character < 0x202A || character > 0x202E) {
            append_character(plain, character);
        }
    }
    return plain;
}

/// Whether a hyphen between these could be one that only breaks a word, unlike that of "Anglo-Saxon".
bool could_be_one_word(std::string_view before, std::string_view after) {
    if (before.empty() || after.empty()) return false;
    size_t last_at = character_start(before, before.size() - 1);
    size_t first_at = 0;
    const int last = next_character(before, last_at);
    const int first = next_character(after, first_at);
    return u_isalpha(last) != 0 && u_isalpha(first) != 0 && (u_isupper(first) == 0 || u_isupper(last) != 0);
}

std::string_view last_words(std::string_view text) {
    size_t start = text.size();
    for (int words = 0; start > 0 && text.size() - start < longest_context; --start) {
        if (is_space(text[start - 1]) && ++words == words_of_context) break;
    }
    return text.substr(character_start(text, start));
}

std::string_view first_words(std::string_view text) {
    size_t end = 0;
    for (int words = 0; end < text.size() && end < longest_context; ++end) {
        if (is_space(text[end]) && ++words == words_of_context) break;
    }
    return text.substr(0, character_start(text, end));
}

}  // namespace

void PrintedText::add_page(std::string_view utf8) {
    const std::string plain = plain_characters(utf8);
    std::string_view rest = trim(plain);
    if (rest.empty()) return;
    std::string page;
    for (size_t hyphen = 0; (hyphen = rest.find("-\n")) != std::string_view::npos;) {
        page += rest.substr(0, hyphen);
        rest.remove_prefix(hyphen + 2);
        const std::string_view after = trim(rest);
        if (!could_be_one_word(page, after)) {
            page += "-\n";
            continue;
        }
        other_readings_.append(last_words(page)).append("-").append(first_words(after)).append("\n");
        rest = after;
    }
    page.append(rest).append("\n\n");
    if (!std::exchange(begun_, true)) sink_.begin_value(Field::body);
    sink_.text(page);
}

void PrintedText::finish() {
    sink_.value(Field::body, other_readings_);
}

}  // namespace windrow::formats
