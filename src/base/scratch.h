#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"

// Scratch holds Windrow's own working files. When one of them fails, the job fails and can be resumed: the
// fault says nothing about the item whose bytes the file held.
namespace windrow::inline base {

class ScratchError : public Error {
  public:
    explicit ScratchError(const std::string& message) : Error(message) {}
    /// For a read that failed.
    ScratchError(std::string_view path, std::string_view cause);
};

/// Names the folder below which all files are scratch. Call it once, before other threads read files.
void set_scratch_folder(const std::string& path);
bool is_in_scratch(std::string_view path);

/// For a file that is read back without being closed: throws if a write has failed, which a network file
/// system reports only when a descriptor is closed.
void check_writes(const File& file);

}  // namespace windrow::inline base
