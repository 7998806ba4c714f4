#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/outlook/addresses.h"

// Writes MIME. GMime's writer would draw its boundaries at random, and hold a second copy of every part.
namespace windrow::formats::mapi {

using Output = std::function<void(std::string_view bytes)>;

/// Each of these gives whole folded lines, or nothing if the value is blank. This one is for words.
std::string text_header(std::string_view name, std::string_view utf8);
/// For a value that already has the syntax of its header.
std::string raw_header(std::string_view name, std::string_view utf8);
std::string address_header(std::string_view name, const std::vector<Mailbox>& mailboxes);

/// Such as "Mon, 01 Jan 2001 12:00:00 +0000".
std::string mail_date(int64_t seconds);

/// Such as `; filename="a.txt"`, in the form of RFC 2231 if need be.
std::string parameter(std::string_view name, std::string_view utf8);
std::string to_base64(std::string_view bytes);

struct MimePart {
    /// With its Content headers.
    std::string entity;
    /// Bytes that follow it in base64.
    std::string_view file = {};
};

/// No charset is stated if it is empty.
MimePart text_part(std::string_view type, std::string_view charset, std::string_view bytes);
/// Writes one entity: the only part itself, or a multipart such as "mixed".
void write_parts(std::string_view subtype, const std::vector<MimePart>& parts, const Output& output);

}  // namespace windrow::formats::mapi
