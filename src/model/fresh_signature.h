#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "model/source.h"

// A client of a shared file system caches names and attributes, so two nodes may disagree about a file that
// nobody is changing. These functions ask the server, and repeat a call that storage has failed.
namespace windrow::inline model {

/// Throws SystemError.
FileSignature fresh_signature(const File& file);

/// It does not follow a link. Nothing if the path cannot be examined, and then errno says why.
std::optional<FileSignature> fresh_signature(const std::string& path);

/// The same for an entry of the open folder `folder`, which saves looking up the whole path.
std::optional<FileSignature> fresh_signature(int folder, const std::string& path);

}  // namespace windrow::inline model
