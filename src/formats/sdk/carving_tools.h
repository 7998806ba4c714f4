#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/file.h"

// The programs that find files by their content. They throw Trouble if they are missing or fail.
namespace windrow::formats {

/// The path of each file that a program has written, by where it starts in the data.
using CarvedFiles = std::map<uint64_t, std::string>;

enum class PlainText : uint8_t { carved, left };

/// PhotoRec knows hundreds of formats and where they end, but looks only at the start of each sector.
CarvedFiles run_photorec(const std::string& data, const TemporaryFolder& output, PlainText text);

/// Foremost looks at every byte, but knows few formats and may go far past a file's end.
CarvedFiles run_foremost(const std::string& data, const TemporaryFolder& output);

}  // namespace windrow::formats
