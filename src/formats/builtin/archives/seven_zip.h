#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/sink.h"

// Containers that the program 7z reads. It writes members to its standard output, never to the disk.
namespace windrow::formats {

/// Call it when 7z has failed, before blaming the file. Throws MissingProgram if the program is at fault.
void check_7z();

/// `format` is 7z's name for it. With none, 7z also opens the file system inside a disk image.
/// It gives no more than an outline or the chosen members ask for, but cannot cut slices.
/// `volumes` are the paths of a split set, if it is one, starting with that which 7z must be given.
void read_with_7z(const Input& input, Sink& sink, std::string_view format,
                  const std::vector<std::string>& volumes = {});

}  // namespace windrow::formats
