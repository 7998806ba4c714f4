#pragma once

#include "model/sink.h"

namespace windrow::formats {

constexpr std::string_view binary_plist_type = "application/x-bplist";
constexpr std::string_view webarchive_type = "application/x-webarchive";

void parse_plist(const Input& input, Sink& sink);
void parse_webarchive(const Input& input, Sink& sink);
/// AppleSingle and AppleDouble.
void parse_apple_file(const Input& input, Sink& sink);

/// A web archive, if it has a main resource.
std::string refine_plist(const Content& content);

}  // namespace windrow::formats
