#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "extract/identify/window.h"

// What identification and the mail formats must agree on.
namespace windrow::extract {

/// The byte that ends lines in `text`: LF, unless its first line ends in a lone CR.
char line_end_of(std::string_view text);

/// Removes the first line from `text` and returns it, with its line end.
std::string_view take_line(std::string_view& text, char line_end);

/// The size of a byte order mark and blank lines at the start of `text`, within its first few KB.
size_t blank_start_size(std::string_view text);

/// The name of the header that starts on this line; else empty.
std::string_view header_name(std::string_view line);

/// Whether `text` starts with the headers of a message, rather than with prose or settings that resemble
/// them.
bool starts_as_mail(std::string_view text);

/// For text that starts as mail: whether it is a web page saved as MHT, which nobody sent or received.
bool is_saved_page(std::string_view text);

/// Where the message lies, if `text` starts with a line that gives its size, as Apple Mail's files do.
std::optional<Slice> emlx_message(std::string_view text);

/// Whether this is "From SENDER DATE", as it stands before each message of an mbox.
bool is_from_line(std::string_view line);

/// How far starts_mbox_message looks.
constexpr size_t from_line_reach = 4096;

/// Whether `text` starts with a From line and a message.
bool starts_mbox_message(std::string_view text);

/// The offset of the first line that starts a message and begins in `range`; else the range's end.
/// It depends only on the bytes near that line, so any slicing finds the same ones.
uint64_t find_mbox_message(Window& window, Slice range);

}  // namespace windrow::extract
