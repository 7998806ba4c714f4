#pragma once

#include <span>
#include <string_view>

namespace windrow::formats::mapi {

/// How many of the named functions a shared library calls in this format module instead of in itself.
/// `in_library` is any address in the library.
size_t count_interposed(const void* in_library, std::span<const std::string_view> names);

}  // namespace windrow::formats::mapi
