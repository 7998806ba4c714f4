#include "formats/builtin/text/html_ruby.h"

#include <utility>

#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::formats {
namespace {

/// Whether the last character is from U+3000 on, as those of Chinese and Japanese are.
bool ends_with_wide_character(std::string_view text) {
    return !text.empty() && static_cast<unsigned char>(text[character_start(text, text.size() - 1)]) >= 0xE3;
}

}  // namespace

void HtmlRuby::take(const HtmlTag& tag, bool is_block) {
    const std::string_view name = tag.name;
    if (is_block) {
        if (name != "br" && name != "img") place_ = Place::outside;
        starts_word_ = true;
    } else if (name == "ruby") {
        place_ = tag.is_end ? Place::outside : Place::base;
    } else if (name == "rb" || name == "rp" || name == "rt" || name == "rtc") {
        const bool is_base = tag.is_end || tag.closes_itself || name == "rb";
        place_ = is_base ? Place::base : name == "rp" ? Place::bracket : Place::reading;
        // Syllables in kana make one word, but those in Latin letters are words themselves.
        if (!ends_with_wide_character(readings_)) starts_word_ = true;
    }
}

std::string_view HtmlRuby::base_of(std::string_view text, std::string_view before) {
    constexpr std::string_view widest_bracket = "（";
    if (place_ == Place::outside) {
        if (!readings_.empty() && !trim(text).empty()) starts_word_ = true;
        return text;
    }
    const std::string_view words = trim(text);
    // A bracket is for browsers that cannot set the reading above its base.
    if (place_ == Place::bracket && words.size() <= widest_bracket.size()) return {};
    // The white space that lays out a ruby's markup is no gap between wide characters.
    if (ends_with_wide_character(words.empty() ? before : words)) text = words;
    if (place_ == Place::base) return text;
    if (std::exchange(starts_word_, false)) readings_ += ' ';
    readings_ += text;
    return {};
}

std::string HtmlRuby::take_readings() {
    return std::exchange(readings_, {});
}

}  // namespace windrow::formats
