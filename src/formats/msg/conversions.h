#pragma once

#include "model/sink.h"

// Natives in the forms that productions ask for. Each gives one child, as model/conversion_request.h says.
namespace windrow::formats::mapi {

/// From an Internet message, such as Windrow makes of one in a PST.
void convert_to_msg(const Input& input, Sink& sink);

/// From a day of a conversation.
void convert_to_rsmf(const Input& input, Sink& sink);

}  // namespace windrow::formats::mapi
