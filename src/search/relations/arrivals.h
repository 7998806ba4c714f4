#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "index/read/index.h"

namespace windrow::search {

/// Tells in which order sources entered the index. It caches, so it belongs to one thread.
class Arrivals {
  public:
    explicit Arrivals(const index::Index& index);

    /// Lower for a source that an earlier commit held, and equal for those that one commit added.
    uint64_t of(const std::string& source) const;

  private:
    const index::Index& index_;
    bool has_one_commit_;
    /// By the hash of a source's path.
    mutable std::unordered_map<uint64_t, uint64_t> known_;
    mutable bool has_read_all_ = false;
};

}  // namespace windrow::search
