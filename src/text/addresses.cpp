#include "text/addresses.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/utf8.h"
#include "text/folding.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view encoded_sign = "%40";
/// What word processors make of the apostrophe in d'arcy@example.org.
constexpr std::string_view curly_apostrophe = "’";
constexpr int zero_width_space = 0x200B;
/// RFC 5321 allows 64 bytes and 255; bounce addresses pass the first.
constexpr size_t longest_half = 255;

/// The standard allows more, such as | = & and /, but in real text those are separators.
bool is_local_punctuation(char c) {
    return c == '.' || c == '_' || c == '-' || c == '+' || c == '\'';
}

/// The punctuation that a URL spells at the start of `text`, as "%2B" for '+', or 0.
char encoded_punctuation(std::string_view text) {
    const std::optional<std::string> byte =
        text.starts_with('%') ? from_hex(text.substr(1, 2)) : std::nullopt;
    return byte && byte->size() == 1 && is_local_punctuation(byte->front()) ? byte->front() : '\0';
}

/// The size of any spelling of punctuation that starts `text`, or 0.
size_t punctuation_size(std::string_view text) {
    if (text.starts_with(curly_apostrophe) || encoded_punctuation(text) != 0) return 3;
    return is_local_punctuation(text[0]) || text.starts_with("\\'") ? 1 : 0;
}

/// With each kind of punctuation in its one plain spelling.
void append_local_part(std::string& address, std::string_view local) {
    for (size_t at = 0; at < local.size(); ++at) {
        const char byte = local[at];
        if (byte == '%' || (byte == curly_apostrophe[0] && local.substr(at).starts_with(curly_apostrophe))) {
            address += byte == '%' ? encoded_punctuation(local.substr(at)) : '\'';
            at += 2;
        } else if (byte != '\\') {
            address += byte;
        }
    }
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
        // Folding drops the invisible ones, which mailers add so that a long address can wrap.
        if (role == Role::mark || role == Role::invisible || character == zero_width_space) return true;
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
        const size_t previous = character_start(text, start - 1);
        if (text[previous] == '.' && text.substr(start).starts_with("..")) break;
        if (!is_alphanumeric(text[previous]) && punctuation_size(text.substr(previous)) >= start - previous) {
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
    while (start < text.size() && text[start] != '_' && punctuation_size(text.substr(start)) > 0) {
        start += punctuation_size(text.substr(start));
    }
    return start;
}

/// The size of the top-level domain that starts `label`, or 0.
size_t top_level_size(std::string_view label) {
    // As in "logo@2x.png" and "ann@example.org.pdf". None of these is a real top-level domain.
    static constexpr auto file_suffixes = std::to_array<std::string_view>(
        {"png",  "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp",  "ico", "tif",
         "tiff", "pdf", "txt",  "csv", "doc", "docx", "xls",  "xlsx", "eml", "msg",
         "pst",  "ost", "mbox", "vcf", "htm", "html", "json", "log"});
    if (label.size() > 4 && equal_ignoring_case(label.substr(0, 4), "xn--")) {
        return label.find_last_not_of('-') + 1;
    }
    label = label.substr(0, label.find('-'));
    const auto is_label = [&](std::string_view suffix) { return equal_ignoring_case(label, suffix); };
    const bool valid = label.size() >= 2 && std::none_of(label.begin(), label.end(), is_digit) &&
                       std::none_of(file_suffixes.begin(), file_suffixes.end(), is_label);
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

        address_.clear();
        append_local_part(address_, text_.substr(begin_, sign - begin_));
        address_ += '@';
        address_ += text_.substr(domain, domain_size);
        fold_case_in_place(address_);
        // Its local part may have been nothing but invisible characters.
        if (address_.starts_with('@')) continue;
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
