#include "text/addresses.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/utf8.h"
#include "text/folding.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view encoded_sign = "%40";
/// What word processors make of the apostrophe in d'arcy@example.org.
constexpr std::string_view curly_apostrophe = "’";
/// RFC 5321 allows 64 bytes and 255; bounce addresses pass the first.
constexpr size_t longest_half = 255;

/// The standard allows more, such as | = & and /, but in real text those are separators.
bool is_local_punctuation(char c) {
    return c == '.' || c == '_' || c == '-' || c == '+' || c == '\'';
}

/// Accepts the letters of one address half. Prose without spaces runs right up to an address, so a change
/// between such a script and any other ends it.
class LetterRun {
  public:
    bool accepts(int character) {
        Role role = Role::separator;
        if (character >= 0x80) {
            role = look_up_character(character).role;
        } else if (character >= 0 && is_alphanumeric(static_cast<char>(character))) {
            role = Role::letter;
        }
        if (role == Role::mark) return true;
        if (role != Role::letter && role != Role::unspaced) return false;
        if (script_ == Role::separator) script_ = role;
        return role == script_;
    }

  private:
    Role script_ = Role::separator;
};

/// The start of the local part that ends `text`, or its size if there is none.
size_t find_local_start(std::string_view text) {
    size_t start = text.size();
    for (LetterRun letters; start > 0;) {
        if (text.size() - start > longest_half) return text.size();
        const char byte = text[start - 1];
        const bool escapes_apostrophe = byte == '\\' && text.substr(start).starts_with('\'');
        if (byte == '.' && text.substr(start).starts_with("..")) break;
        if (is_local_punctuation(byte) || escapes_apostrophe) {
            --start;
            continue;
        }
        const size_t previous = character_start(text, start - 1);
        if (text.substr(previous, start - previous) == curly_apostrophe) {
            start = previous;
            continue;
        }
        size_t end = previous;
        if (!letters.accepts(next_character(text, end)) || end != start) break;
        start = previous;
    }
    // In a URL, "%20ann" is a space and then "ann".
    const std::string_view local = text.substr(start);
    if (start > 0 && text[start - 1] == '%' && local.size() > 2 && (local[0] == '2' || local[0] == '3') &&
        (is_digit(local[1]) || (to_lower(local[1]) >= 'a' && to_lower(local[1]) <= 'f'))) {
        start += 2;
    }
    while (start < text.size()) {
        const bool is_curly = text.substr(start).starts_with(curly_apostrophe);
        if (!is_curly && text[start] != '\\' && (text[start] == '_' || !is_local_punctuation(text[start])))
            break;
        start += is_curly ? curly_apostrophe.size() : 1;
    }
    return start;
}

/// The size of the top-level domain that starts `label`, or 0.
size_t top_level_size(std::string_view label) {
    // As in "logo@2x.png". None of these is a real top-level domain.
    static constexpr std::array<std::string_view, 11> image_suffixes = {
        "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp", "ico", "tif", "tiff"};
    if (label.size() > 4 && equal_ignoring_case(label.substr(0, 4), "xn--")) {
        return label.find_last_not_of('-') + 1;
    }
    label = label.substr(0, label.find('-'));
    const auto is_label = [&](std::string_view suffix) { return equal_ignoring_case(label, suffix); };
    const bool valid = label.size() >= 2 && std::none_of(label.begin(), label.end(), is_digit) &&
                       std::none_of(image_suffixes.begin(), image_suffixes.end(), is_label);
    return valid ? label.size() : 0;
}

/// The size of the longest domain that starts `text`, or 0.
size_t find_domain_size(std::string_view text) {
    size_t size = 0;
    for (size_t label_start = 0; label_start < longest_half;) {
        size_t end = label_start;
        LetterRun letters;
        for (size_t next = end; next < text.size() && end <= longest_half; end = next) {
            const int character = next_character(text, next);
            if (!(character == '-' && end > label_start) && !letters.accepts(character)) break;
        }
        if (end == label_start || end > longest_half) break;
        const size_t top = label_start == 0 ? 0 : top_level_size(text.substr(label_start, end - label_start));
        if (top > 0) size = label_start + top;
        if (end == text.size() || text[end] != '.') break;
        label_start = end + 1;
    }
    return size;
}

}  // namespace

AddressScanner::AddressScanner(std::string_view text)
    : text_(text), next_sign_(text.find('@')), next_encoded_sign_(text.find(encoded_sign)) {}

bool AddressScanner::next() {
    while (next_sign_ != npos || next_encoded_sign_ != npos) {
        const size_t sign = std::min(next_sign_, next_encoded_sign_);
        const size_t domain = sign + (sign == next_sign_ ? 1 : encoded_sign.size());
        if (sign == next_sign_) {
            next_sign_ = text_.find('@', domain);
        } else {
            next_encoded_sign_ = text_.find(encoded_sign, domain);
        }

        const size_t domain_size = find_domain_size(text_.substr(domain));
        if (domain_size == 0) continue;
        begin_ = end_ + find_local_start(text_.substr(end_, sign - end_));
        if (begin_ == sign) continue;

        address_ = text_.substr(begin_, sign - begin_);
        std::erase(address_, '\\');
        for (size_t at = 0; (at = address_.find(curly_apostrophe, at)) != npos;) {
            address_.replace(at, curly_apostrophe.size(), "'");
        }
        address_ += '@';
        address_ += text_.substr(domain, domain_size);
        fold_case_in_place(address_);
        end_ = domain + domain_size;
        return true;
    }
    return false;
}

bool is_safe_cut_after(char byte) {
    return is_ascii(byte) && !is_alphanumeric(byte) && !is_local_punctuation(byte) && byte != '@' &&
           byte != '%' && byte != '\\';
}

}  // namespace windrow
