#pragma once

#include <functional>
#include <string_view>

#include "formats/olm/records.h"
#include "formats/outlook/mapi.h"

namespace windrow::formats::olm {

/// Puts the bytes of the archive's member at `path` into the attachment. False if there is no such member.
using Attach = std::function<bool(std::string_view path, mapi::Attachment& attachment)>;

/// The item that a record stands for. A field with no place in it becomes a user's field.
mapi::Message to_mapi(const Node& record, const Attach& attach);

}  // namespace windrow::formats::olm
