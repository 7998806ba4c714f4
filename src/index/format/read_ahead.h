#pragma once

#include <string_view>

namespace windrow::index {

/// Takes over from the system's read-ahead for a mapped file, which would fetch megabytes for a look-up that
/// needs kilobytes. It fetches just what is asked for, and ever more while the reading goes on in order.
class ReadAhead {
  public:
    explicit ReadAhead(std::string_view mapped_file);

    /// Call before reading a part of the file. Returns that part.
    std::string_view fetch(std::string_view part);

  private:
    std::string_view file_;
    size_t fetched_begin_ = 0;
    size_t fetched_end_ = 0;
};

}  // namespace windrow::index
