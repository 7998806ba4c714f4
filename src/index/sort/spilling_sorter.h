#pragma once

#include <cstdint>
#include <deque>
#include <string_view>

#include "index/sort/merger.h"
#include "index/sort/sorter.h"

namespace windrow::index {

/// Sorts any amount for one process. What does not fit its memory goes to nameless files in the system's
/// folder for temporary ones.
class SpillingSorter {
  public:
    explicit SpillingSorter(size_t memory) : memory_(memory) {}

    /// A key's postings keep their order. No key is empty or starts with 0xFF.
    void add(std::string_view key, uint64_t weight, std::string_view payload = {});
    /// Once, after the last add. It must not outlive the sorter.
    Merger merge();

  private:
    void store(File file);

    size_t memory_;
    Sorter sorter_;
    std::deque<StoredStream> streams_;
    KeyRange all_keys_;
};

}  // namespace windrow::index
