#include "analysis/addresses/addresses.h"

#include <unicode/utf8.h>

#include <algorithm>

#include "analysis/addresses/address_window.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/bytes.h"
#include "base/utf8.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view encoded_sign = "%40";
/// What word processors make of the apostrophe in d'arcy@example.org.
constexpr std::string_view curly_apostrophe = "’";
constexpr int zero_width_space = 0x200B;
/// RFC 5321 allows 64 bytes and 255; bounce addresses pass the first.
constexpr size_t longest_half = 255;

/// The standard allows more, such as | = & and /, but in real text those are separators.
constexpr bool is_local_punctuation(char c) {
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
        } else if (byte != '\\' && !(byte == '\'' && address.ends_with('\''))) {
            address += byte;
        }
    }
}

/// Folding drops these, which mailers add so that a long address can wrap.
bool is_invisible(int character) {
    return character == zero_width_space ||
           (character >= 0x80 && look_up_character(character).role == Role::invisible);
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
        if (role == Role::mark || is_invisible(character)) return true;
        if (role != Role::letter && role != Role::unspaced) return false;
        if (script_ == Role::separator) script_ = role;
        return role == script_;
    }

  private:
    Role script_ = Role::separator;
};

/// The size of what follows the backslash in a log's "\u003c" or "\x22", if that stands for a separator.
size_t escaped_separator_size(std::string_view text) {
    const size_t lead = text.starts_with("u00") ? 3 : text.starts_with('x') ? 1 : 0;
    const std::optional<std::string> byte =
        lead > 0 && text.size() > lead + 2 ? from_hex(text.substr(lead, 2)) : std::nullopt;
    return byte && (is_safe_cut_after(byte->front()) || byte->front() == '\'') ? lead + 2 : 0;
}

/// The start of the local part that ends `text`, or its size if there is none.
size_t find_local_start(std::string_view text, bool is_encoded, bool ends_quote) {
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
    if (start > 0 && text[start - 1] == '%' && local.size() > 2 && from_hex(local.substr(0, 2)) &&
        (is_encoded || local[0] == '2' || local[0] == '3')) {
        start += 2;
    }
    if (start > 0 && text[start - 1] == '\\') start += escaped_separator_size(text.substr(start));
    // SQL and Python mark some strings, as in N'ann@example.org'.
    for (const std::string_view mark : {"N'", "E'", "u'", "b'", "_utf8'", "_utf8mb4'"})
        start += ends_quote && local.starts_with(mark) ? mark.size() : 0;
    while (start < text.size() && text[start] != '_' && punctuation_size(text.substr(start)) > 0) {
        start += punctuation_size(text.substr(start));
    }
    return start;
}

bool is_capitalised(std::string_view word) {
    return word.size() > 1 && word[0] != to_lower(word[0]) && word[1] >= 'a' && word[1] <= 'z';
}

bool is_common_ending(std::string_view label) {
    return label == "com" ||
           is_one_of_ignoring_case(label, {"com", "net", "org", "edu", "gov", "mil", "int", "info", "biz"});
}

/// As in "logo@2x.png" and "ann@example.org.pdf". None of these is a real top-level domain.
/// It takes up to four small letters as a number.
bool is_file_suffix(uint32_t label) {
    static constexpr auto suffixes = [] {
        constexpr auto names = std::to_array<std::string_view>(
            {"png",  "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp",  "ico", "tif",
             "tiff", "pdf", "txt",  "csv", "doc", "docx", "xls",  "xlsx", "eml", "msg",
             "pst",  "ost", "mbox", "vcf", "htm", "html", "json", "log"});
        std::array<uint32_t, names.size()> numbers{};
        for (size_t each = 0; each < names.size(); ++each) {
            for (size_t at = 0; at < names[each].size(); ++at)
                numbers[each] |= static_cast<uint32_t>(names[each][at]) << 8 * at;
        }
        return numbers;
    }();
    uint32_t matches = 0;
    for (const uint32_t suffix : suffixes) matches += suffix == label ? 1 : 0;
    return matches > 0;
}

bool is_file_suffix(std::string_view label) {
    std::array<char, 4> letters{};
    if (label.size() > letters.size()) return false;
    for (size_t at = 0; at < label.size(); ++at) letters[at] = to_lower(label[at]);
    return is_file_suffix(std::bit_cast<uint32_t>(letters));
}

/// The size of the top-level domain that starts `label`, or 0.
size_t top_level_size(std::string_view label) {
    if (label.size() > 4 && equal_ignoring_case(label.substr(0, 4), "xn--")) {
        return label.find_last_not_of('-') + 1;
    }
    size_t size = 0;
    size_t characters = 0;
    for (; size < label.size() && label[size] != '-'; ++size) {
        characters += is_continuation_byte(label[size]) ? 0 : 1;
        if (is_digit(label[size])) return 0;
    }
    return characters >= 2 && !is_file_suffix(label.substr(0, size)) ? size : 0;
}

bool goes_on_to_dot(std::string_view text) {
    const auto* end =
        std::ranges::find_if(text, [](char c) { return is_ascii(c) && !is_alphanumeric(c) && c != '-'; });
    return text.end() - end > 1 && *end == '.' && !is_space(end[1]);
}

/// The end of the label that starts at `start`, without any invisible characters after it.
size_t find_label_end(std::string_view text, size_t start) {
    size_t end = start;
    while (end < text.size() && (is_alphanumeric(text[end]) || (text[end] == '-' && end > start))) ++end;
    // What follows ".com" is a stray byte or another word.
    if (end == text.size() || is_ascii(text[end]) ||
        (start > 0 && is_common_ending(text.substr(start, end - start)) && !goes_on_to_dot(text.substr(end))))
        return end;

    LetterRun letters;
    end = start;
    for (size_t next = start; next < text.size();) {
        const bool is_first = next == start;
        const int character = next_character(text, next);
        if (!(character == '-' && !is_first) && !letters.accepts(character)) break;
        if (!is_invisible(character) || text.substr(next).starts_with('.')) end = next;
    }
    return end;
}

/// The size of the longest domain that starts `text`, or 0.
size_t find_domain_size(std::string_view text) {
    text = text.substr(0, longest_half + U8_MAX_LENGTH);
    size_t size = 0;
    std::string_view last_top;
    for (size_t start = 0, end = 0; (end = find_label_end(text, start)) > start && end <= longest_half;
         start = end + 1) {
        const std::string_view label = text.substr(start, end - start);
        const size_t top = start == 0 ? 0 : top_level_size(label);
        // A sentence runs on in "ann@example.org.Please".
        if (top > 2 && is_capitalised(label) && !is_common_ending(label) && !is_capitalised(last_top) &&
            is_common_ending(last_top)) {
            break;
        }
        if (top > 0) size = start + top;
        last_top = label.substr(0, top);
        if (end == text.size() || text[end] != '.') break;
    }
    return size;
}

constexpr auto safe_cuts = [] {
    std::array<bool, 256> is_safe{};
    for (char byte = 0; byte < 0x7F; ++byte) {
        is_safe[byte] = !is_alphanumeric(byte) && !is_local_punctuation(byte) && byte != '@' && byte != '%' &&
                        byte != '\\';
    }
    is_safe[0x7F] = true;
    return is_safe;
}();

/// In a dump the next is near, and the library's search would guess wrong at how near.
size_t find_sign(std::string_view text, size_t from) {
    if (text.size() - from < 128) return text.find('@', from);
    const auto is_sign = [](ByteVector bytes) { return bytes == '@'; };
    const size_t first = std::countr_zero(test_64_bytes(&text[from], is_sign));
    const size_t distance = first + first / 64 * std::countr_zero(test_64_bytes(&text[from + 64], is_sign));
    return distance < 128 ? from + distance : text.find('@', from + 128);
}

}  // namespace

AddressScanner::AddressScanner(std::string_view text)
    : text_(text), next_sign_(text.find('@')), next_encoded_sign_(text.find(encoded_sign)) {}

/// A shortcut for the usual case: short and ASCII, with single marks of punctuation and separators around.
bool AddressScanner::take_plain(size_t sign) {
    if (sign < AddressWindow::reach + 2 || text_.size() - sign < AddressWindow::reach) return false;
    const AddressWindow window(&text_[sign], plain_.data());
    const size_t local_size = std::countl_one(static_cast<uint32_t>(window.plain));
    const size_t domain_size = std::countr_one(window.plain >> AddressWindow::reach >> 1);
    if (local_size == 0 || local_size > sign - end_ || local_size == AddressWindow::reach ||
        domain_size >= AddressWindow::reach - 1)
        return false;
    const size_t begin = sign - local_size;
    const size_t end = sign + 1 + domain_size;
    const size_t before = begin - (text_[begin - 1] == '\'' ? 2 : 1);
    if (!is_safe_cut_after(text_[before]) || !(is_safe_cut_after(text_[end]) || text_[end] == '\''))
        return false;

    const size_t first_bit = AddressWindow::reach - local_size;
    const size_t end_bit = AddressWindow::reach + 1 + domain_size;
    const uint64_t inside = (~uint64_t{0} << first_bit) & ~(~uint64_t{0} << end_bit);
    const uint64_t punctuation = ~window.alphanumeric & inside;
    const size_t top_size = std::countl_one(window.small_letters << (64 - end_bit));
    const uint64_t faults = (punctuation & (punctuation << 1 | uint64_t{1} << first_bit)) |
                            (window.local_only & inside) >> AddressWindow::reach;
    if (faults != 0 || top_size < 2 || text_[end - top_size - 1] != '.') return false;
    // A longer label gets a bit that no suffix has.
    const uint32_t last_bytes = load<uint32_t>(&text_[end - 4]) >> 8 * (4 - std::min<size_t>(top_size, 4));
    if (is_file_suffix(last_bytes | (top_size > 4 ? 0x80 : 0))) return false;

    address_ = {&plain_[first_bit], end - begin};
    local_size_ = local_size;
    has_tag_ = (window.plus_signs & inside) != 0;
    begin_ = begin;
    end_ = end;
    return true;
}

bool AddressScanner::take_any(size_t sign, size_t domain) {
    const size_t domain_size = find_domain_size(text_.substr(domain));
    if (domain_size == 0) return false;
    begin_ = end_ + find_local_start(text_.substr(end_, sign - end_), domain > sign + 1,
                                     text_.substr(domain + domain_size).starts_with('\''));
    if (begin_ == sign) return false;

    other_.clear();
    append_local_part(other_, text_.substr(begin_, sign - begin_));
    other_ += '@';
    other_ += text_.substr(domain, domain_size);
    fold_case_in_place(other_);
    local_size_ = other_.find('@');
    // Its local part may have been nothing but invisible characters.
    if (local_size_ == 0) return false;
    has_tag_ = other_.find('+') != npos;
    other_.append(padding, '\0');
    address_ = {other_.data(), other_.size() - padding};
    end_ = domain + domain_size;
    return true;
}

bool AddressScanner::next() {
    while (next_sign_ != npos || next_encoded_sign_ != npos) {
        const size_t sign = std::min(next_sign_, next_encoded_sign_);
        const size_t domain = sign + (sign == next_sign_ ? 1 : encoded_sign.size());
        if (sign == next_sign_) {
            next_sign_ = find_sign(text_, domain);
        } else {
            next_encoded_sign_ = text_.find(encoded_sign, domain);
        }
        if ((domain == sign + 1 && take_plain(sign)) || take_any(sign, domain)) return true;
    }
    return false;
}

bool is_usual_ending(std::string_view label) {
    return label.size() == 2 || is_common_ending(label);
}

bool is_password_in_url(std::string_view text, size_t begin, size_t end) {
    // Stolen logins are listed as "https://example.org:ann@example.org:secret".
    const size_t reach = std::min(begin, longest_half);
    const std::string_view before = text.substr(begin - reach, reach);
    const size_t scheme = before.rfind("://");
    if (scheme == npos) return false;
    const std::string_view login = before.substr(scheme + 3);
    const std::string_view after = text.substr(end, 2);
    const bool is_listed = after.size() == 2 && after[0] == ':' && !is_digit(after[1]);
    const size_t colon = login.find(':');
    const bool names_host = login.substr(0, colon).find('.') != npos && login.find_first_of("@%") == npos;
    return colon != npos && login.find_first_of("/ \t\n\",") == npos && !is_listed &&
           (!names_host || after.starts_with('/'));
}

bool is_safe_cut_after(char byte) {
    return safe_cuts[static_cast<uint8_t>(byte)];
}

}  // namespace windrow::analysis
