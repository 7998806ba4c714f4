#pragma once

#include <string_view>

// Quick tests for the few records of a dump that hold more than their text shows.
namespace windrow::analysis {

/// A digit of either alphabet of base64, or padding.
constexpr auto is_base64_digit = [](auto byte) {
    return (((byte | 0x20) >= 'a') & ((byte | 0x20) <= 'z')) | ((byte >= '/') & (byte <= '9')) |
           (byte == '+') | (byte == '-') | (byte == '_') | (byte == '=');
};

/// A place from `from` on that may lie in base64, or npos. It finds any run of 31 digits or more, unless that
/// is a number in hexadecimal, as hashes are.
size_t find_base64_block(std::string_view text, size_t from = 0);

/// The digits of base64 around `at`, with any escapes among them.
std::string_view base64_around(std::string_view text, size_t at);

/// Whether JSON may have a list whose elements are the pieces of one text.
bool may_hold_text_runs(std::string_view json);

/// Whether JSON says that some value is in base64, which may then be shorter than find_base64_block needs.
bool mentions_base64(std::string_view json);

}  // namespace windrow::analysis
