#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Backslash escapes: those of JSON and SQL, and those of JSON that lies in a string, at any depth.
namespace windrow::formats {

/// The escapes that a text has of its own, apart from those of any JSON in it.
enum class Escapes : uint8_t {
    none,
    sql,
    json,
    /// JSON that may start inside a string.
    cut_json,
};

/// Appends the text with its escapes decoded. Those that would change its syntax or its lines get the mark
/// that analysis/records/record_marks.h has for them.
void append_unescaped(std::string& out, std::string_view text, Escapes escapes);

/// The same without marks, for a value such as a cell. An escaped line break becomes a space.
std::string unescaped(std::string_view text, Escapes escapes = Escapes::none);

/// Facebook and Instagram escape each byte of UTF-8 as if it were a letter, so that "ë" is decoded as "Ã«".
/// Mends the text from `start` on, if all of it is written so.
void join_escaped_bytes(std::string& text, size_t start = 0);

}  // namespace windrow::formats
