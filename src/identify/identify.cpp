#include "identify/identify.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.h"
#include "base/utf8.h"
#include "identify/file_types.h"
#include "identify/mail_syntax.h"
#include "text/charset.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Enough for the longest run of headers that says nothing.
constexpr size_t head_size = size_t{64} << 10;
constexpr size_t text_test_size = 4096;

/// Control bytes that text does not hold. Bell, backspace, shifts, escape and separators occur in it.
constexpr bool is_binary_byte(unsigned char byte) {
    return byte < 0x07 || (byte >= 0x10 && byte < 0x1A);
}

bool has_binary_byte(std::string_view bytes) {
    constexpr size_t stride = 64;  // A fixed count lets the compiler use vectors.
    for (; bytes.size() >= stride; bytes.remove_prefix(stride)) {
        unsigned char found = 0;
        for (size_t at = 0; at < stride; ++at) found |= static_cast<unsigned char>(is_binary_byte(bytes[at]));
        if (found != 0) return true;
    }
    return std::any_of(bytes.begin(), bytes.end(), is_binary_byte);
}

/// Random bytes are one in 15 binary. A run of zeros, as a crash leaves in a log, counts once.
bool is_mostly_text(std::string_view bytes) {
    // Databases are mostly text too, but behind a binary header.
    constexpr size_t header_size = 128;
    constexpr size_t most_in_header = 5;
    size_t binary = 0;
    size_t text = 0;
    for (size_t at = 0; at < bytes.size(); ++at) {
        if (!is_binary_byte(bytes[at])) {
            ++text;
        } else if (at == 0 || bytes[at] != 0 || bytes[at - 1] != 0) {
            if (++binary > most_in_header && at < header_size) return false;
        }
    }
    const auto ascii = static_cast<size_t>(std::count_if(bytes.begin(), bytes.end(), [](char byte) {
        return is_space(byte) || (byte >= ' ' && byte <= '~');
    }));
    return binary * 40 <= text || (binary * 8 <= ascii && ascii * 10 >= text * 9);
}

bool starts_with_any_case(std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
}

/// The name of the tag that `text` starts with; else empty.
std::string tag_name(std::string_view text) {
    if (!text.starts_with('<')) return {};
    const auto* end = std::find_if_not(text.begin() + 1, text.end(), is_alphanumeric);
    if (end == text.end() || !(is_space(*end) || *end == '>' || *end == '/')) return {};
    return to_lower(std::string_view(text.begin() + 1, end));
}

std::string_view markup_type(std::string_view text) {
    // XML vocabularies share some of these, so XML needs an html root. Source code can start with <script>.
    constexpr auto first_tags = std::to_array<std::string_view>(
        {"head", "body", "title", "meta", "link", "base", "div", "p", "table",  "center",
         "font", "span", "h1",    "h2",   "h3",   "br",   "a",   "b", "iframe", "frameset"});
    bool is_xml = false;
    while (true) {
        text = trim(text);
        if (starts_with_any_case(text, "<!doctype html")) return is_xml ? types::xhtml : types::html;
        const std::string_view closer = text.starts_with("<!--") ? "-->" : ">";
        if (!text.starts_with("<!") && !text.starts_with("<?xml")) break;
        is_xml |= text[1] == '?';
        const size_t end = text.find(closer);
        if (end == npos) return types::text;
        text.remove_prefix(end + closer.size());
    }
    const std::string name = tag_name(text);
    if (name == "html") return is_xml ? types::xhtml : types::html;
    if (is_xml || std::find(first_tags.begin(), first_tags.end(), name) == first_tags.end())
        return types::text;
    return types::html;
}

/// For text that starts with "From " at `start`. Empty if it is not mail.
std::string_view mailbox_type(const Content& content, std::string_view text, size_t start) {
    std::string_view rest = text;
    const std::string_view line = take_line(rest, line_end_of(text));
    const bool is_mail = starts_mbox_message(text) || starts_as_mail(rest);
    if (!is_mail && !is_from_line(line)) return {};
    Window window(content);
    if (find_mbox_message(window, {start + 1, content.size()}) < content.size()) return types::mbox;
    return is_mail ? types::mail : std::string_view();
}

std::string_view text_type(std::string_view text, std::string_view declared_type) {
    if (declared_type == types::html) return types::html;
    return declared_type == types::xhtml ? types::xhtml : markup_type(text);
}

}  // namespace

bool starts_as_tar(std::string_view head) {
    constexpr size_t block_size = 512;
    constexpr size_t sum_offset = 148;
    constexpr size_t sum_size = 8;
    if (head.size() < block_size) return false;
    const std::string_view field = trim(head.substr(sum_offset, sum_size));
    int stated = 0;
    if (std::from_chars(field.begin(), field.end(), stated, 8).ec != std::errc()) return false;
    // Some old programs summed signed bytes.
    int unsigned_sum = 0;
    int signed_sum = 0;
    for (size_t at = 0; at < block_size; ++at) {
        const char byte = at >= sum_offset && at < sum_offset + sum_size ? ' ' : head[at];
        unsigned_sum += static_cast<unsigned char>(byte);
        signed_sum += static_cast<signed char>(byte);
    }
    return (stated == unsigned_sum || stated == signed_sum) && head.substr(0, block_size).find('\0') != npos;
}

std::string_view identify(const Content& content, std::string_view declared_type,
                          std::string_view declared_charset) {
    std::string buffer;
    const std::string_view head = content.read(0, head_size, buffer);
    const std::string_view sample = head.substr(0, character_start(head, text_test_size));
    const bool has_binary = has_binary_byte(sample);
    if (has_binary && starts_as_tar(head)) return types::tar;
    if (const std::string_view type = type_by_magic(head, !has_binary && is_utf8(sample)); !type.empty())
        return type;
    if (declared_type == types::mail) return types::mail;

    if (!non_ascii_charset(sample, declared_charset).empty()) {
        const std::string text = to_utf8(sample, declared_charset);
        if (is_mostly_text(text) || text.empty()) return text_type(text, declared_type);
    }
    const size_t start = blank_start_size(head);
    const std::string_view text = head.substr(start);
    if (text.starts_with("From ")) {
        if (const std::string_view type = mailbox_type(content, text, start); !type.empty()) return type;
    } else if ((!has_binary || !header_name(text).empty()) && starts_as_mail(text)) {
        return types::mail;
    }
    return has_binary && !is_mostly_text(sample) ? types::unknown : text_type(text, declared_type);
}

bool is_own_text(std::string_view type, std::string_view bytes, std::string_view declared_charset) {
    if (type != types::text) return false;
    for (size_t at = bytes.find('\r'); at != npos; at = bytes.find('\r', at + 1)) {
        if (!bytes.substr(at).starts_with("\r\n")) return false;
    }
    return needs_no_decoding(bytes, declared_charset);
}

}  // namespace windrow
