#pragma once

#include <string>

#include "index/format/manifest.h"

namespace windrow::index {

/// Reads the manifest, and throws DamageError if a file that it lists is missing. It lists each folder once,
/// as examining each file would take seconds on a parallel file system.
Manifest read_whole_manifest(const Folder& index);

}  // namespace windrow::index
