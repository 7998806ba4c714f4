#include "extract/identify/identify.h"

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/charset/wide_text.h"
#include "extract/identify/bson_syntax.h"
#include "extract/identify/chat_types.h"
#include "extract/identify/encoded_text.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/pdf_syntax.h"
#include "extract/identify/record_types.h"
#include "extract/identify/recycle_bin.h"
#include "extract/identify/text_types.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Enough for the longest run of headers that says nothing.
constexpr size_t head_size = size_t{64} << 10;
constexpr size_t text_test_size = 4096;
constexpr size_t header_size = 128;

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

/// Whether it is text in which UTF-16 follows a part in another charset.
bool is_joined_text(std::string_view bytes) {
    constexpr size_t shortest_part = 4;
    return !has_binary_byte(bytes.substr(0, shortest_part)) && holds_utf16(bytes) &&
           is_mostly_text(bytes.substr(0, std::min(bytes.find('\0'), find_utf16_mark(bytes)))) &&
           !has_binary_byte(to_utf8(bytes));
}

/// A dBASE header has no signature, but its sizes must agree with its list of columns.
bool starts_as_dbf(std::string_view head) {
    constexpr std::string_view versions = "\x03\x04\x05\x30\x31\x32\x43\x63\x83\x8B\x8E\xCB\xE5\xF5\xFB";
    constexpr size_t entry_size = 32;
    if (head.size() <= 2 * entry_size || versions.find(head[0]) == npos) return false;
    const std::string_view header = head.substr(0, load<uint16_t>(&head[8]));
    size_t row_size = 1;
    size_t at = entry_size;
    for (; at + entry_size <= header.size() && header[at] != '\r'; at += entry_size) {
        const char type = header[at + 11];
        if (!is_alphanumeric(type) && type != '@' && type != '+') return false;
        row_size += type == 'C' ? load<uint16_t>(&header[at + 16]) : load<uint8_t>(&header[at + 16]);
    }
    return at > entry_size && header.substr(std::min(at, header.size())).starts_with('\r') &&
           row_size == load<uint16_t>(&head[10]);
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

/// For a mailbox under a banner, or one whose start is cut off. A text may quote one message, but seldom two.
bool holds_mailbox(const Content& content) {
    constexpr uint64_t reach = uint64_t{4} << 20;
    Window window(content);
    const uint64_t first = find_mbox_message(window, {0, reach});
    return first < reach && find_mbox_message(window, {first + 1, first + reach}) < first + reach;
}

std::string_view text_type(std::string_view text, std::string_view declared_type) {
    if (declared_type == types::html) return types::html;
    return declared_type == types::xhtml ? types::xhtml : type_of_text(text);
}

std::string_view type_of_bytes(const Content& content, std::string_view head, std::string_view declared_type,
                               std::string_view declared_charset) {
    const std::string_view sample = head.substr(0, character_start(head, text_test_size));
    const bool has_binary = has_binary_byte(sample);
    if (has_binary && starts_as_tar(head)) return types::tar;
    if (has_binary && starts_as_recycle_index(head)) return recycle_index_type;
    if (has_binary && starts_as_bson(content, head)) return bson_type;
    if (const std::string_view type = type_by_magic(head, !has_binary && is_utf8(sample)); !type.empty())
        return type;
    if (declared_type == types::mail) return types::mail;
    if (has_binary && starts_as_dbf(head)) return types::dbf;

    if (!non_ascii_charset(sample, declared_charset).empty()) {
        const std::string text = to_utf8(sample, declared_charset);
        if (starts_mbox_message(text) || starts_as_mail(text)) return types::wide_mail;
        if (is_mostly_text(text) || text.empty()) return text_type(text, declared_type);
    }
    const size_t start = blank_start_size(head);
    const std::string_view text = head.substr(start);
    if (text.starts_with("From ")) {
        if (const std::string_view type = mailbox_type(content, text, start); !type.empty()) return type;
    } else if (const std::optional<Slice> message = emlx_message(head)) {
        if (starts_as_mail(head.substr(message->begin))) return types::emlx;
    } else if ((!has_binary || !header_name(text).empty()) && starts_as_mail(text)) {
        return is_saved_page(text) ? types::mht : types::mail;
    }
    if (is_prefixed_pdf(content, head)) return "application/pdf";
    if (has_binary && !is_mostly_text(sample))
        return is_joined_text(sample) ? text_type(to_utf8(sample), declared_type) : types::unknown;
    const std::string_view type = text_type(text, declared_type);
    const bool is_below_title = type == types::json && text.find_first_of("{[") != 0;
    return (type == types::text || type == types::html || is_below_title) && holds_mailbox(content)
               ? types::mbox
               : type;
}

}  // namespace

bool has_binary_header(std::string_view head) {
    return has_binary_byte(head.substr(0, header_size));
}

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
                          std::string_view declared_charset, const Schema& schema) {
    if (is_record_type(declared_type)) return declared_type;
    std::string buffer;
    const std::string_view head = content.read(0, head_size, buffer);
    const std::string_view type =
        with_records(type_of_bytes(content, head, declared_type, declared_charset), head, content, schema);
    return with_encodings(with_chats(type, head, declared_type), head);
}

bool is_own_text(std::string_view type, std::string_view bytes, std::string_view declared_charset) {
    if (!is_stored_as_written(type, bytes) || has_binary_header(bytes)) return false;
    for (size_t at = bytes.find('\r'); at != npos; at = bytes.find('\r', at + 1)) {
        if (!bytes.substr(at).starts_with("\r\n")) return false;
    }
    return needs_no_decoding(bytes, declared_charset);
}

}  // namespace windrow::extract
