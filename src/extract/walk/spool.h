#pragma once

#include <string>
#include <string_view>

#include "model/content.h"

namespace windrow::extract {

/// Holds a child's bytes as they arrive: in memory, or in an unnamed file once they are many.
class Spool {
  public:
    explicit Spool(std::string folder) : folder_(std::move(folder)) {}

    void reset();
    /// Returns whether it wrote to its file.
    bool append(std::string_view bytes);

    /// Valid until reset.
    Content content();

  private:
    void move_to_file();

    std::string folder_;
    std::string bytes_;
    File file_;
    uint64_t in_file_ = 0;
};

}  // namespace windrow::extract
