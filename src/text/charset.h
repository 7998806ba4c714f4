#pragma once

#include <string>
#include <string_view>

// The one place where evidence becomes UTF-8.
namespace windrow {

bool is_utf8(std::string_view bytes);

/// For a short string, such as a file name or a header, whose charset may be unknown.
std::string to_utf8(std::string_view bytes, std::string_view declared_charset = {});

}  // namespace windrow
