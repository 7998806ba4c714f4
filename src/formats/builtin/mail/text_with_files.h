#pragma once

#include "extract/identify/encoded_text.h"
#include "formats/sdk/found_files.h"
#include "model/sink.h"

// Before MIME, files and encrypted messages were put amid the text.
namespace windrow::formats {

/// Gives one body value, or none if the range is empty.
void read_text(extract::Window& window, Slice range, std::string_view charset, Sink& sink);

/// Gives the text, and each uuencoded file in it as a child. Their locators follow `last_locator`.
/// Files in BinHex and yEnc go to `files`.
void read_text_and_files(extract::Window& window, Slice range, std::string_view charset, char line_end,
                         Sink& sink, uint64_t& last_locator, FoundFiles& files);

/// Whether a PGP message starts on one of the first lines, as it does below a greeting or a gateway's banner.
bool has_pgp_message(extract::Window& window, Slice range);

}  // namespace windrow::formats
