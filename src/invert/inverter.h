#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sort/key_table.h"
#include "sort/sorter.h"
#include "store/keys.h"

namespace windrow {

/// Turns a document's words into postings. It groups them in a small table of its own, which stays in the
/// cache, and so meets the run's large table once for each distinct word.
class Inverter {
  public:
    PartSize add(std::string_view document, uint32_t row, Sorter& sorter);

  private:
    struct Word {
        uint32_t term;
        uint32_t position;
    };

    uint32_t intern_long_term(std::string_view term, uint32_t row, Sorter& sorter);
    void group_positions();
    void add_postings(uint32_t row, Sorter& sorter);

    KeyTable terms_;
    HugeArray<Word> words_;
    /// For each term, where its positions end.
    HugeArray<uint32_t> ends_;
    HugeArray<uint32_t> positions_;
    HugeArray<char> encoded_;
};

}  // namespace windrow
