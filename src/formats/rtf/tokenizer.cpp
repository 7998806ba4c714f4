#include "formats/rtf/tokenizer.h"

#include <charconv>

#include "base/ascii.h"

namespace windrow::formats::rtf {
namespace {

/// A control word has at most 32 letters and 10 digits.
constexpr size_t longest_control = 64;

bool is_ignored(char c) {
    return c == '\r' || c == '\n' || c == '\0';
}

}  // namespace

int hex_digit(char c) {
    if (is_digit(c)) return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

Token Tokenizer::next() {
    for (std::string_view bytes; !(bytes = window_.at_least({offset_}, longest_control)).empty();) {
        bytes = bytes.substr(0, Content::chunk_size);
        if (binary_left_ > 0) {
            bytes = bytes.substr(0, binary_left_);
            binary_left_ -= bytes.size();
            offset_ += bytes.size();
            return {Token::Type::binary, bytes};
        }
        if (bytes[0] == '\\') return read_control(bytes.substr(0, longest_control));
        const auto ends_text = [](char c) { return c == '\\' || c == '{' || c == '}' || is_ignored(c); };
        const size_t size = std::find_if(bytes.begin(), bytes.end(), ends_text) - bytes.begin();
        offset_ += std::max<size_t>(size, 1);
        if (size > 0) return {Token::Type::text, bytes.substr(0, size)};
        if (!is_ignored(bytes[0])) return {bytes[0] == '{' ? Token::Type::open : Token::Type::close};
    }
    return {Token::Type::end};
}

Token Tokenizer::read_control(std::string_view bytes) {
    if (bytes.size() >= 4 && bytes[1] == '\'' && hex_digit(bytes[2]) >= 0 && hex_digit(bytes[3]) >= 0) {
        offset_ += 4;
        escaped_byte_ = static_cast<char>(hex_digit(bytes[2]) * 16 + hex_digit(bytes[3]));
        return {Token::Type::text, {&escaped_byte_, 1}};
    }
    const char* end = std::find_if_not(bytes.begin() + 1, bytes.end(), is_letter);
    Token token{Token::Type::control, {bytes.begin() + 1, end}};
    if (token.bytes.empty()) {
        offset_ += 2;
        token.bytes = bytes.substr(1, 1);
        if (token.bytes == "\\" || token.bytes == "{" || token.bytes == "}") token.type = Token::Type::text;
        if (token.bytes == "\r" || token.bytes == "\n") token.bytes = "par";
        return token;
    }
    int32_t number = 0;
    const char* after = std::from_chars(end, bytes.end(), number).ptr;
    if (after != end) token.number = number;
    offset_ += after - bytes.begin() + (after != bytes.end() && *after == ' ' ? 1 : 0);
    if (token.bytes == "bin") binary_left_ = std::max(number, 0);
    return token;
}

}  // namespace windrow::formats::rtf
