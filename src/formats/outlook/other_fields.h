#pragma once

#include <string>
#include <vector>

#include "formats/outlook/mapi.h"

namespace windrow::formats::mapi {

/// What people type or choose that neither mail nor a card has a place for, each as "Name: value".
std::vector<std::string> other_fields(const Message& message);

}  // namespace windrow::formats::mapi
