#include "formats/builtin/mail/transfer_encoding.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "extract/identify/encoded_text.h"
#include "extract/identify/mail_syntax.h"

namespace windrow::formats {
namespace {

constexpr size_t longest_line = size_t{64} << 10;
constexpr size_t output_size = size_t{64} << 10;

constexpr auto base64_values = [] {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<int, 256> values{};
    values.fill(-1);
    for (int value = 0; value < 64; ++value) values[static_cast<unsigned char>(digits[value])] = value;
    return values;
}();

int base64_value(char c) {
    return base64_values[static_cast<unsigned char>(c)];
}

int hex_value(char c) {
    if (is_digit(c)) return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

void append_unescaped(std::string& out, std::string_view text, char escape) {
    for (size_t at = 0; (at = text.find(escape)) != std::string_view::npos;) {
        out += text.substr(0, at);
        const bool valid =
            at + 2 < text.size() && hex_value(text[at + 1]) >= 0 && hex_value(text[at + 2]) >= 0;
        out += valid ? static_cast<char>(hex_value(text[at + 1]) * 16 + hex_value(text[at + 2])) : escape;
        text.remove_prefix(at + (valid ? 3 : 1));
    }
    out += text;
}

// A line decoder's `decode` returns false at a line that is no longer its data.

class Base64 {
  public:
    bool marked_end = false;

    bool decode(std::string_view line, std::string& out) {
        const bool is_whole = is_space(line.back());
        line = trim(line);
        if (may_end_ && is_prose(line)) return false;
        append(line, out);
        may_end_ = line.empty() || line.ends_with('=') || line.size() < usual_size_;
        marked_end = may_end_ && is_whole;
        usual_size_ = std::max(usual_size_, line.size());
        return true;
    }

    /// Goes on after padding, as some writers encode piece by piece, and needs none at the end.
    void append(std::string_view text, std::string& out) {
        const size_t used = out.size();
        out.resize(used + text.size());
        char* to = out.data() + used;
        uint32_t bits = bits_;
        int count = bit_count_;
        for (const char c : text) {
            const int value = base64_value(c);
            if (value < 0) {
                if (c == '=') count = 0;
                continue;
            }
            bits = bits << 6 | value;
            count += 6;
            if (count >= 8) *to++ = static_cast<char>(bits >> (count -= 8));
        }
        bits_ = bits;
        bit_count_ = count;
        out.resize(to - out.data());
    }

  private:
    static bool is_prose(std::string_view line) {
        const auto is_foreign = [](char c) { return base64_value(c) < 0 && c != '='; };
        return static_cast<size_t>(std::count_if(line.begin(), line.end(), is_foreign)) * 16 > line.size();
    }

    uint32_t bits_ = 0;
    int bit_count_ = 0;
    size_t usual_size_ = 0;
    bool may_end_ = true;
};

struct QuotedPrintable {
    bool marked_end = false;

    static bool decode(std::string_view line, std::string& out) {
        const std::string_view text = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
        append_unescaped(out, text.ends_with('=') ? text.substr(0, text.size() - 1) : line, '=');
        return true;
    }
};

class Uuencode {
  public:
    bool marked_end = false;

    bool decode(std::string_view line, std::string& out) {
        if (marked_end) return false;
        if (trim(line).empty()) return true;
        if (!begun_) return begun_ = line.starts_with(extract::uuencode_start);
        marked_end = trim(line) == "end";
        if (marked_end) return true;
        line = line.substr(0, line.find_first_of("\r\n"));
        // Spaces, which stand for zero, get stripped from the ends of lines.
        const auto value = [&](size_t at) { return at < line.size() ? (line[at] - ' ') & 63 : 0; };
        for (int byte = 0; byte < value(0); ++byte) {
            const int at = 1 + byte / 3 * 4 + byte % 3;
            out += static_cast<char>((value(at) << 6 | value(at + 1)) >> (4 - 2 * (byte % 3)));
        }
        return true;
    }

  private:
    bool begun_ = false;
};

template <class LineDecoder>
DecodingEnd decode_lines(extract::Window& window, Slice range, char line_end,
                         const std::function<void(std::string_view)>& take) {
    LineDecoder decoder;
    std::string out;
    for (std::string_view bytes; !(bytes = window.first(range, longest_line)).empty();) {
        std::string_view line = extract::take_line(bytes, line_end);
        if (line.size() == longest_line) {
            // An endless line is cut before an escape, not inside it.
            const size_t escape = line.substr(longest_line - 3).find('=');
            if (escape != std::string_view::npos) line.remove_suffix(3 - escape);
        }
        if (!decoder.decode(line, out)) break;
        range.begin += line.size();
        if (out.size() < output_size) continue;
        take(out);
        out.clear();
    }
    if (!out.empty()) take(out);
    return {range.begin, decoder.marked_end};
}

}  // namespace

TransferEncoding find_transfer_encoding(std::string_view label) {
    const std::string name = to_lower(label);
    const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    if (has("base64")) return TransferEncoding::base64;
    if (has("quoted")) return TransferEncoding::quoted_printable;
    return has("uue") ? TransferEncoding::uuencode : TransferEncoding::none;
}

DecodingEnd decode_transfer(extract::Window& window, Slice range, TransferEncoding encoding, char line_end,
                            const std::function<void(std::string_view)>& take) {
    switch (encoding) {
        case TransferEncoding::base64: return decode_lines<Base64>(window, range, line_end, take);
        case TransferEncoding::quoted_printable:
            return decode_lines<QuotedPrintable>(window, range, line_end, take);
        case TransferEncoding::uuencode: return decode_lines<Uuencode>(window, range, line_end, take);
        case TransferEncoding::none: break;
    }
    window.for_each_chunk(range, std::cref(take));
    return {range.end, false};
}

void append_base64(std::string& out, std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t end = out.size();
    out.resize(end + (bytes.size() + 2) / 3 * 4);
    char* const text = out.data();
    const auto byte = [&](size_t at) { return at < bytes.size() ? static_cast<uint8_t>(bytes[at]) : 0; };
    for (size_t at = 0; at < bytes.size(); at += 3, end += 4) {
        const int bits = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
        text[end] = digits[bits >> 18];
        text[end + 1] = digits[bits >> 12 & 63];
        text[end + 2] = at + 1 < bytes.size() ? digits[bits >> 6 & 63] : '=';
        text[end + 3] = at + 2 < bytes.size() ? digits[bits & 63] : '=';
    }
}

std::string decode_base64(std::string_view text) {
    std::string bytes;
    Base64().append(text, bytes);
    return bytes;
}

std::string decode_hex_escapes(std::string_view text, char escape) {
    std::string bytes;
    append_unescaped(bytes, text, escape);
    return bytes;
}

}  // namespace windrow::formats
