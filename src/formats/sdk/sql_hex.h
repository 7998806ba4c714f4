#pragma once

#include <string>
#include <string_view>

#include "analysis/records/record_splitter.h"
#include "formats/sdk/encoded_files.h"

namespace windrow::formats {

/// A quick test, which most rows without a value in hexadecimal fail.
bool may_hold_hex(std::string_view sql);

/// A tuple, a row of a COPY or another statement, with the text that its hexadecimal values stand for. Files
/// go to `files`. It knows 0x41, X'41', '\x41', UNHEX('41'), HEXTORAW('41'), FROM_HEX('41') and decode('41',
/// 'hex').
std::string with_hex_decoded(const analysis::TextPiece& row, EncodedFiles& files, const Schema& schema);

}  // namespace windrow::formats
