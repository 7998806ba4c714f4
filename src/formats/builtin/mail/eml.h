#pragma once

#include "formats/builtin/mail/mail_properties.h"
#include "model/sink.h"

namespace windrow::formats {

enum class MimeRole : uint8_t {
    message,
    signed_content,  ///< What a signature wrapped.
    page,            ///< A saved web page.
};

/// The name of a saved page's resource: the last part of its URL's path.
std::string name_in_url(std::string_view url);

/// Reads the MIME entity that runs from `start` to the end of the input, as a Parse does.
void read_mime(const Input& input, Sink& sink, MimeRole role, uint64_t start = 0,
               const MailboxState& state = {});

}  // namespace windrow::formats
