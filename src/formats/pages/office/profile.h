#pragma once

#include <string>

namespace windrow::formats::office {

/// Makes a LibreOffice profile that runs no macro, follows no link, and exports all that a reviewer must see.
void write_profile(const std::string& folder);

}  // namespace windrow::formats::office
