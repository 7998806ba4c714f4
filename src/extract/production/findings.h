#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/meta.h"

namespace windrow::extract {

/// What is wrong with a production as a whole. It becomes the reason and the `meta` of the load file's item.
class Findings {
  public:
    enum class Kind : uint8_t { open_date, gap, overlap, absent_relative, unlisted_pages, bad_date, bad_row };

    void add(Kind kind, std::string example);

    /// Empty if all is well.
    std::string describe() const;
    Meta to_meta() const;

  private:
    struct List {
        uint64_t count = 0;
        std::vector<std::string> examples;
    };

    std::array<List, static_cast<size_t>(Kind::bad_row) + 1> lists_;
};

}  // namespace windrow::extract
