#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ascii.h"
#include "extract/identify/window.h"

// Files that were encoded to pass as text, in mail or on their own.
namespace windrow::extract {

/// Text with uuencoded files in it.
constexpr std::string_view uuencoded_type = "text/x-uuencode";
/// The same for BinHex and yEnc.
constexpr std::string_view binhex_type = "application/mac-binhex40";
constexpr std::string_view yenc_type = "text/x-yenc";
constexpr std::string_view pgp_type = "application/pgp-encrypted";

constexpr std::string_view uuencode_start = "begin ";
constexpr std::string_view yenc_start = "=ybegin ";
constexpr std::string_view binhex_digits =
    "!\"#$%&'()*+,-012345689@ABCDEFGHIJKLMNPQRSTUVXYZ[`abcdefhijklmpqr";
constexpr std::string_view pgp_start = "-----BEGIN PGP MESSAGE-----";

/// A digit, or padding.
constexpr bool is_base64_character(char c) {
    return is_alphanumeric(c) || c == '+' || c == '/' || c == '=';
}

struct UuencodedFile {
    /// From its "begin" line on.
    Slice range;
    /// Where that line ends.
    uint64_t data;
    std::string name;
    /// As `uuencode -m` writes it.
    bool is_base64;
    bool is_whole = false;
};

/// The first uuencoded file amid the text in `range`.
std::optional<UuencodedFile> find_uuencoded_file(Window& window, Slice range, char line_end);

/// The first BinHex file in `range`: from its banner to just after the colon that starts its data.
std::optional<Slice> find_binhex_start(Window& window, Slice range, char line_end);

/// Where the first "=ybegin" line in `range` starts.
std::optional<uint64_t> find_yenc_start(Window& window, Slice range, char line_end);

/// Where the base64 starts, if `head` starts with PKCS #7 data in PEM or in bare base64.
std::optional<size_t> find_base64_pkcs7(std::string_view head);

/// Whether it starts with the armour of a PGP message that is encrypted, and not merely packed or signed.
bool starts_encrypted_pgp(std::string_view text);

/// One of the types above or S/MIME, for plain text whose head shows it; else `type`.
std::string_view with_encodings(std::string_view type, std::string_view head);

}  // namespace windrow::extract
