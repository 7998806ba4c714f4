#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "extract/identify/window.h"

// MIME's transfer encodings, read so that nothing a sloppy writer left is dropped.
namespace windrow::formats {

enum class TransferEncoding : uint8_t { none, base64, quoted_printable, uuencode };

TransferEncoding find_transfer_encoding(std::string_view label);

struct DecodingEnd {
    /// Where the encoded data ends. Any rest of the range is plain text, such as a mailing list's footer.
    uint64_t offset;
    /// The data itself shows that it is all there.
    bool marked;
};

/// Calls `take` with the decoded bytes of `range`, in pieces.
DecodingEnd decode_transfer(extract::Window& window, Slice range, TransferEncoding encoding, char line_end,
                            const std::function<void(std::string_view)>& take);

std::string decode_base64(std::string_view text);
/// On one line, with padding.
void append_base64(std::string& out, std::string_view bytes);

/// Decodes `escape` and two hex digits, as in "%41" or "=41", and keeps all else.
std::string decode_hex_escapes(std::string_view text, char escape);

}  // namespace windrow::formats
