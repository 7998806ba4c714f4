#pragma once

#include <functional>
#include <string_view>

#include "model/content.h"
#include "model/item.h"

namespace windrow::extract {

/// `take`, if given, gets the bytes as they go by. Throws Trouble if they cannot be read.
Hash<32> sha256_of(const Content& content, const std::function<void(std::string_view)>& take = {});

}  // namespace windrow::extract
