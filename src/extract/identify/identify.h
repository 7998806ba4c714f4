#pragma once

#include <string_view>

#include "model/content.h"
#include "model/schema.h"

namespace windrow::extract {

/// A media type from Windrow's own signatures and tests for text, mail and markup. It runs in the rank, so
/// it is quick and uses no format library; a parser process refines what it leaves open.
/// `declared_type` and `declared_charset` are the parent's claims. Throws Trouble if the content fails.
/// The schema says which files split into records.
std::string_view identify(const Content& content, std::string_view declared_type = {},
                          std::string_view declared_charset = {}, const Schema& schema = {});

/// Whether the type's format would give these bytes back as they are, so that no parser need run.
bool is_own_text(std::string_view type, std::string_view bytes, std::string_view declared_charset);

/// Whether a control byte that text does not hold comes near the start, as in the header of a binary file.
bool has_binary_header(std::string_view head);

/// Whether a stream that starts with `head` is a tar archive, of any age. It takes 512 bytes to tell.
bool starts_as_tar(std::string_view head);

}  // namespace windrow::extract
