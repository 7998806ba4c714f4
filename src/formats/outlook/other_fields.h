#pragma once

#include "formats/outlook/mapi.h"
#include "model/sink.h"

namespace windrow::formats::mapi {

/// Gives, as other headers, what people type or choose that an item's EML and card have no place for.
void give_other_fields(const Message& message, Sink& sink);

}  // namespace windrow::formats::mapi
