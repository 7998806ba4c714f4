#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/file.h"

namespace windrow::review {

/// The files that one rank has written since its last checkpoint.
class UnsyncedFiles {
  public:
    /// Makes the folders that lead to the file. The caller writes and closes it.
    const std::string& add(std::string path);
    File create(std::string path) { return File::create(add(std::move(path))); }
    /// When it returns, they are all on stable storage. One that was never written is passed over.
    void sync();

  private:
    std::vector<std::string> paths_;
    std::set<std::string> folders_;
};

}  // namespace windrow::review
