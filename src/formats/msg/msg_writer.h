#pragma once

#include <string>

#include "formats/outlook/mapi.h"

namespace windrow::formats::mapi {

/// The bytes of a Unicode MSG file. The message's strings must be wide, and its properties neither named nor
/// multiple. An attachment holds either data or a message.
std::string write_msg(const Message& message);

}  // namespace windrow::formats::mapi
