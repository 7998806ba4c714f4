#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "extract/identify/window.h"

namespace windrow::formats::rtf {

struct Token {
    enum class Type : uint8_t { end, open, close, control, text, binary };

    Type type;
    /// The name of a control word or symbol, or else the bytes. It lasts until the next token.
    std::string_view bytes = {};
    std::optional<int32_t> number = {};
};

/// Escaped bytes come out as text. Long text and binary data come in pieces.
class Tokenizer {
  public:
    explicit Tokenizer(const Content& content) : window_(content) {}

    Token next();

  private:
    Token read_control(std::string_view bytes);

    extract::Window window_;
    uint64_t offset_ = 0;
    uint64_t binary_left_ = 0;
    char escaped_byte_ = 0;
};

/// Negative if it is no hex digit.
int hex_digit(char c);

}  // namespace windrow::formats::rtf
