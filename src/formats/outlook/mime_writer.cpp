#include "formats/outlook/mime_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/ascii.h"
#include "base/checksum.h"
#include "base/utf8.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats::mapi {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t line_size = 76;
/// A line may have 998 bytes.
constexpr size_t longest_word = 900;

bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

bool is_plain(std::string_view text) {
    return text.size() <= longest_word && std::all_of(text.begin(), text.end(), is_printable);
}

void append_escape(std::string& out, char mark, char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    out += {mark, digits[static_cast<uint8_t>(byte) >> 4], digits[byte & 15]};
}

void write_base64_lines(std::string_view bytes, const Output& output) {
    constexpr size_t bytes_per_line = line_size / 4 * 3;
    constexpr size_t piece_size = size_t{64} << 10;
    std::string lines;
    for (size_t at = 0; at < bytes.size(); at += bytes_per_line) {
        append_base64(lines, bytes.substr(at, bytes_per_line));
        lines += "\r\n";
        if (lines.size() < piece_size) continue;
        output(lines);
        lines.clear();
    }
    output(lines);
}

/// Every byte comes back on decoding, as RTF may hold binary data.
void append_quoted_printable(std::string& out, std::string_view bytes) {
    size_t line_start = out.size();
    for (size_t at = 0; at < bytes.size(); ++at) {
        const char c = bytes[at];
        if (c == '\r' && bytes.substr(at).starts_with("\r\n")) {
            out += "\r\n";
            line_start = out.size();
            ++at;
            continue;
        }
        if (out.size() - line_start > line_size - 4) {
            out += "=\r\n";
            line_start = out.size();
        }
        const bool ends_line = at + 1 == bytes.size() || bytes[at + 1] == '\r';
        if (is_printable(c) && c != '=' && (c != ' ' || !ends_line)) {
            out += c;
        } else {
            append_escape(out, '=', c);
        }
    }
    if (out.size() > line_start) out += "=\r\n";
}

std::string one_line(std::string_view text) {
    std::string line(text);
    std::replace_if(
        line.begin(), line.end(), [](char c) { return is_ascii(c) && !is_printable(c); }, ' ');
    return std::string(trim(line));
}

std::string encoded_words(std::string_view utf8) {
    constexpr size_t bytes_per_word = 45;
    std::string words;
    while (!utf8.empty()) {
        const size_t size = character_start(utf8, std::min(utf8.size(), bytes_per_word));
        words.append(words.empty() ? "" : " ").append("=?utf-8?b?" + to_base64(utf8.substr(0, size)) + "?=");
        utf8.remove_prefix(size);
    }
    return words;
}

std::string in_quotes(std::string_view text) {
    std::string out = "\"";
    for (const char c : text) out.append(c == '"' || c == '\\' ? "\\" : "") += c;
    return out + '"';
}

std::string fold(std::string_view name, std::string_view value) {
    if (value.empty()) return {};
    std::string lines = std::string(name) + ':';
    size_t line_start = 0;
    for (size_t at = 0; at < value.size();) {
        const size_t end = std::min(value.find(' ', value.find_first_not_of(' ', at)), value.size());
        if (at > 0 && lines.size() - line_start + end - at >= line_size) {
            lines += "\r\n";
            line_start = lines.size();
        }
        lines.append(" ").append(value.substr(at, end - at));
        at = end + 1;
    }
    return lines + "\r\n";
}

std::string address_of(const Mailbox& mailbox) {
    if (mailbox.smtp.empty()) {
        // The kind stands in for the domain. It has no dot, so nothing takes this for an Internet address.
        std::string type = mailbox.other_type;
        std::erase_if(type, [](char c) { return !is_alphanumeric(c); });
        return in_quotes(one_line(mailbox.other)) + '@' + (type.empty() ? "MAPI" : type);
    }
    const size_t at = mailbox.smtp.rfind('@');
    const std::string local = one_line(mailbox.smtp.substr(0, at));
    const bool is_atom = local.find_first_of(" \"(),:;<>@[\\]") == npos && !local.starts_with('.') &&
                         !local.ends_with('.') && local.find("..") == npos;
    return (is_atom ? local : in_quotes(local)) + mailbox.smtp.substr(at);
}

}  // namespace

std::string text_header(std::string_view name, std::string_view utf8) {
    const std::string line = one_line(utf8);
    return fold(name, is_plain(line) && line.find("=?") == npos ? line : encoded_words(line));
}

std::string raw_header(std::string_view name, std::string_view utf8) {
    const std::string line = one_line(utf8);
    std::string value;
    // Space between encoded words does not count, so neighbours are encoded together.
    std::string to_encode;
    for (size_t at = 0; at < line.size();) {
        const std::string_view word = std::string_view(line).substr(at, line.find(' ', at) - at);
        at += word.size() + 1;
        if (!is_plain(word)) {
            to_encode.append(to_encode.empty() ? "" : " ").append(word);
        } else if (!word.empty()) {
            if (!to_encode.empty()) value += encoded_words(std::exchange(to_encode, {})) + ' ';
            value.append(word) += ' ';
        }
    }
    return fold(name, trim(value + encoded_words(to_encode)));
}

std::string address_header(std::string_view name, const std::vector<Mailbox>& mailboxes) {
    std::string list;
    for (const Mailbox& mailbox : mailboxes) {
        const std::string words = mailbox.name == mailbox.smtp ? "" : one_line(mailbox.name);
        const bool has_address = !mailbox.smtp.empty() || !mailbox.other.empty();
        if (words.empty() && !has_address) continue;
        if (!list.empty()) list += ", ";
        if (!words.empty()) list += (is_plain(words) ? in_quotes(words) : encoded_words(words)) + ' ';
        // An empty group is the one valid way to write a name alone.
        list += has_address ? '<' + address_of(mailbox) + '>' : ":;";
    }
    return fold(name, list);
}

std::string mail_date(int64_t seconds) {
    constexpr std::string_view days = "SunMonTueWedThuFriSat";
    constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
    std::tm utc{};
    ::gmtime_r(&seconds, &utc);
    return fmt::format("{}, {:02} {} {} {:02}:{:02}:{:02} +0000", days.substr(3 * utc.tm_wday, 3),
                       utc.tm_mday, months.substr(3 * utc.tm_mon, 3), utc.tm_year + 1900, utc.tm_hour,
                       utc.tm_min, utc.tm_sec);
}

std::string parameter(std::string_view name, std::string_view utf8) {
    constexpr size_t bytes_per_line = 60;
    if (is_plain(utf8)) return fmt::format(";\r\n {}={}", name, in_quotes(utf8));
    std::string lines;
    for (int number = 0; !utf8.empty(); ++number) {
        lines += fmt::format(";\r\n {}*{}*={}", name, number, number == 0 ? "utf-8''" : "");
        const size_t size = character_start(utf8, std::min(utf8.size(), bytes_per_line));
        for (const char c : utf8.substr(0, size)) {
            if (is_alphanumeric(c) || c == '.') {
                lines += c;
            } else {
                append_escape(lines, '%', c);
            }
        }
        utf8.remove_prefix(size);
    }
    return lines;
}

std::string to_base64(std::string_view bytes) {
    std::string text;
    append_base64(text, bytes);
    return text;
}

MimePart text_part(std::string_view type, std::string_view charset, std::string_view bytes) {
    MimePart part{fmt::format("Content-Type: {}{}{}\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n",
                              type, charset.empty() ? "" : "; charset=", charset)};
    append_quoted_printable(part.entity, bytes);
    return part;
}

void write_parts(std::string_view subtype, const std::vector<MimePart>& parts, const Output& output) {
    const auto write = [&](const MimePart& part) {
        output(part.entity);
        write_base64_lines(part.file, output);
    };
    if (parts.size() == 1) return write(parts.front());
    // No part holds its own hash, and base64 has no hyphen.
    uint64_t hash = 0;
    for (const MimePart& part : parts) hash = hash64(part.entity, hash);
    const std::string boundary = fmt::format("=_{:016x}", hash);
    output(fmt::format("Content-Type: multipart/{}; boundary=\"{}\"\r\n", subtype, boundary));
    for (const MimePart& part : parts) {
        output("\r\n--" + boundary + "\r\n");
        write(part);
    }
    output("\r\n--" + boundary + "--\r\n");
}

}  // namespace windrow::formats::mapi
