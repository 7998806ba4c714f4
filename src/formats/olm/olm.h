#pragma once

#include "model/sink.h"

namespace windrow::formats::olm {

/// An archive of Outlook for Mac: a ZIP of XML files, whose records name their attachments' members.
void parse_olm(const Input& input, Sink& sink);

}  // namespace windrow::formats::olm
