#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/huge_array.h"
#include "index/sort/short_key.h"

namespace windrow::index {

/// One document's words, each as the number of its term. The table is small, and stays in the cache.
class DocumentWords {
  public:
    /// The term of a word that only uses up a position. The others count from 1.
    static constexpr uint32_t no_term = 0;

    /// Forgets all, in time that follows the size of the next document.
    void reset(size_t document_size);

    void add(const ShortKey& term);
    void add_gap() { words_.push_back(no_term); }

    /// Adds the runs of `text` with these edges, up to the first that is not short ASCII, and returns the
    /// edges from there on. The prefix's size can be read before the text, and `slack` bytes after it.
    std::span<const uint32_t> add_plain_runs(std::string_view text, size_t slack, std::string_view prefix,
                                             std::span<const uint32_t> edges);

    std::span<uint32_t> words() const { return {words_.data(), words_.size()}; }
    std::span<const ShortKey> terms() const { return {terms_.data(), terms_.size()}; }

  private:
    struct Table;

    Table open_table(size_t more_words);
    void set_capacity(size_t slots);

    HugeArray<uint32_t> words_;
    HugeArray<ShortKey> terms_;
    HugeArray<uint32_t> slots_;
};

}  // namespace windrow::index
