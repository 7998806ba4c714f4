#pragma once

#include <string>
#include <string_view>

#include "extract/digests.h"
#include "model/content.h"

namespace windrow {

/// Holds and hashes a child's bytes as they arrive: in memory, or in an unnamed file once they are many.
class Spool {
  public:
    explicit Spool(std::string folder) : folder_(std::move(folder)) {}

    void reset();
    void append(std::string_view bytes);

    /// Valid until reset.
    Content content();
    Digests digests() { return digester_.finish(); }

  private:
    void move_to_file();

    std::string folder_;
    std::string bytes_;
    File file_;
    uint64_t in_file_ = 0;
    Digester digester_;
};

}  // namespace windrow
