#pragma once

#include <string>

#include "index/format/folder.h"

namespace windrow::index {

/// The folder of an index that is only to be read, from a path or from "s3://BUCKET/PREFIX".
Folder open_folder(const std::string& place);

}  // namespace windrow::index
