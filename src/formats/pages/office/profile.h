#pragma once

#include <string>

namespace windrow::formats::office {

/// Makes a LibreOffice profile that runs no macro and follows no link.
void write_profile(const std::string& folder);

}  // namespace windrow::formats::office
