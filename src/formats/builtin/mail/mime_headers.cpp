#include "formats/builtin/mail/mime_headers.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/charset/charset.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Room for some 100,000 recipients. Headers beyond it are read as body.
constexpr size_t largest_block = size_t{4} << 20;

bool is_empty_line(std::string_view line) {
    return std::all_of(line.begin(), line.end(), [](char c) { return c == '\r' || c == '\n'; });
}

/// The lines up to and with the first empty one.
std::string_view header_block(extract::Window& window, Slice entity, char line_end) {
    for (size_t size = size_t{16} << 10;; size *= 4) {
        const std::string_view bytes = window.first(entity, size);
        for (std::string_view rest = bytes; !rest.empty();) {
            const std::string_view line = extract::take_line(rest, line_end);
            if (is_empty_line(line) && line.ends_with(line_end))
                return bytes.substr(0, bytes.size() - rest.size());
        }
        if (bytes.size() < size) return bytes;
        if (size >= largest_block) return bytes.substr(0, bytes.rfind(line_end) + 1);
    }
}

struct EncodedWord {
    std::string_view charset;
    std::string bytes;
    size_t size;
};

/// Reads "=?CHARSET?B?TEXT?=" at the start of `text`.
std::optional<EncodedWord> read_encoded_word(std::string_view text) {
    const size_t mark = text.find('?', 2);
    if (mark == npos || mark + 2 >= text.size() || text[mark + 2] != '?') return std::nullopt;
    const char encoding = to_lower(text[mark + 1]);
    size_t end = text.find('?', mark + 3);
    // Some writers leave question marks unescaped. The next word's start bounds the search.
    while (end != npos && !text.substr(end).starts_with("?=") && text[end - 1] != '=')
        end = text.find('?', end + 1);
    if (end == npos || !text.substr(end).starts_with("?=") || (encoding != 'b' && encoding != 'q'))
        return std::nullopt;

    const std::string_view charset = text.substr(2, mark - 2);
    std::string data(text.substr(mark + 3, end - mark - 3));
    if (encoding == 'q') std::replace(data.begin(), data.end(), '_', ' ');
    return EncodedWord{charset.substr(0, charset.find('*')),
                       encoding == 'b' ? decode_base64(data) : decode_hex_escapes(data, '='), end + 2};
}

/// Joins neighbours in one charset before converting, as writers cut characters between them.
std::string take_encoded_words(std::string_view& text, EncodedWord word) {
    text.remove_prefix(word.size);
    std::string decoded;
    while (trim(text).starts_with("=?")) {
        std::optional<EncodedWord> next = read_encoded_word(trim(text));
        if (!next) break;
        text = trim(text).substr(next->size);
        // ICU takes an escape right after another for an error.
        if (equal_ignoring_case(next->charset, word.charset) && !word.bytes.ends_with("\x1B(B") &&
            !word.bytes.ends_with("\x1B(J")) {
            word.bytes += next->bytes;
        } else {
            decoded += extract::to_utf8(word.bytes, word.charset);
            word = std::move(*next);
        }
    }
    return unfold(decoded + extract::to_utf8(word.bytes, word.charset));
}

std::string take_parameter_value(std::string_view& rest) {
    rest = trim(rest);
    if (!rest.starts_with('"')) {
        const std::string_view value = rest.substr(0, rest.find_first_of(";\r\n"));
        rest.remove_prefix(value.size());
        return std::string(trim(value));
    }
    std::string value;
    size_t at = 1;
    for (; at < rest.size() && rest[at] != '"'; ++at) {
        // Other backslashes are parts of Windows paths.
        if (rest.substr(at).starts_with("\\\"") || rest.substr(at).starts_with("\\\\")) ++at;
        if (rest[at] != '\r' && rest[at] != '\n') value += rest[at];
    }
    rest.remove_prefix(std::min(at + 1, rest.size()));
    return value;
}

}  // namespace

MimeHeaders::MimeHeaders(extract::Window& window, Slice entity, char line_end)
    : block_(header_block(window, entity, line_end)), body_{entity.begin + block_.size(), entity.end} {
    headers_.reserve(32);
    const char* strays = nullptr;  // The start of the lines since the last header.
    for (std::string_view rest = block_; !rest.empty();) {
        const std::string_view line = extract::take_line(rest, line_end);
        if (is_empty_line(line)) break;
        if (const std::string_view name = extract::header_name(line); !name.empty()) {
            if (strays != nullptr) stray_lines_.append(strays, line.data());
            strays = nullptr;
            headers_.push_back({name, line.substr(line.find(':') + 1)});
        } else if (strays == nullptr && is_space(line[0]) && !headers_.empty()) {
            headers_.back().value = {headers_.back().value.begin(), line.end()};
        } else if (strays == nullptr) {
            strays = line.data();
        }
    }
    if (strays == nullptr) return;
    // With no header after them, they are a body that lacks its blank line, unless they would spoil base64.
    const std::string_view tail = std::string_view(block_).substr(strays - block_.data());
    if (body_.begin < body_.end && tail.substr(0, 60).find(' ') != npos &&
        find_transfer_encoding(find("content-transfer-encoding")) == TransferEncoding::base64) {
        stray_lines_ += tail;
    } else {
        body_.begin -= tail.size();
    }
}

std::string_view MimeHeaders::find(std::string_view name) const {
    for (const Header& header : headers_) {
        if (equal_ignoring_case(header.name, name)) return header.value;
    }
    return {};
}

std::string unfold(std::string_view value) {
    std::string line;
    line.reserve(value.size());
    const char line_end = value.find('\n') != npos ? '\n' : '\r';
    for (size_t end = 0; (end = value.find(line_end)) != npos;) {
        const std::string_view piece = value.substr(0, end);
        line += piece.substr(0, piece.find_last_not_of(" \t\r") + 1);
        line += ' ';
        value.remove_prefix(end);
        while (!value.empty() && is_space(value[0])) value.remove_prefix(1);
    }
    line += value;
    for (size_t at = 0; (at = line.find('\r', at)) != npos;) line[at] = ' ';
    return line;
}

std::string decode_header(std::string_view value, std::string_view charset, WordWriter write) {
    std::string line = unfold(trim(value));
    // The body's charset says nothing about ASCII headers: in UTF-7 it would spoil every plus sign.
    if (!extract::needs_no_decoding(line, {}))
        line = extract::to_utf8(line, extract::non_ascii_charset({}, charset).empty() ? charset : "");
    if (line.find("=?") == npos) return line;

    std::string decoded;
    std::string_view rest = line;
    for (size_t at = 0; (at = rest.find("=?")) != npos;) {
        decoded += rest.substr(0, at);
        rest.remove_prefix(at);
        if (std::optional<EncodedWord> word = read_encoded_word(rest)) {
            const std::string text = take_encoded_words(rest, std::move(*word));
            decoded += write != nullptr ? write(text) : text;
        } else {
            decoded += "=?";
            rest.remove_prefix(2);
        }
    }
    return decoded += rest;
}

std::string main_value(std::string_view value) {
    value = trim(value);
    if (value.starts_with('"')) value.remove_prefix(1);
    const auto ends_value = [](char c) {
        return c <= ' ' || c > '~' || c == ';' || c == '(' || c == '"' || c == ',';
    };
    return to_lower(std::string_view(value.begin(), std::find_if(value.begin(), value.end(), ends_value)));
}

std::string find_parameter(std::string_view value, std::string_view name) {
    std::string whole;
    std::map<unsigned, std::string> pieces;
    std::string charset;
    for (size_t equals = 0; (equals = value.find('=')) != npos;) {
        std::string_view key = trim(value.substr(0, equals));
        key.remove_prefix(key.find_last_of("; \t\r\n") + 1);
        value.remove_prefix(equals + 1);
        std::string text = take_parameter_value(value);
        if (!equal_ignoring_case(key.substr(0, key.find('*')), name)) continue;
        if (key.size() == name.size()) {
            if (whole.empty()) whole = std::move(text);
            continue;
        }
        const auto number = number_in<unsigned>(key.substr(name.size() + 1));
        if (key.ends_with('*')) {
            const size_t first = text.find('\'');
            const size_t second = first == npos ? npos : text.find('\'', first + 1);
            if (number == 0 && second != npos) {
                charset = text.substr(0, first);
                text.erase(0, second + 1);
            }
            text = decode_hex_escapes(text, '%');
        }
        pieces.emplace(number, std::move(text));
    }
    if (pieces.empty()) return whole;
    std::string joined;
    for (const auto& [number, piece] : pieces) joined += piece;
    return charset.empty() ? joined : extract::to_utf8(joined, charset);
}

}  // namespace windrow::formats
