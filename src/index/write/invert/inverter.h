#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/keys/keys.h"
#include "index/sort/sorter.h"
#include "index/write/invert/document_words.h"
#include "model/document.h"

namespace windrow::index {

/// Turns a document's words, as for_each_word gives them, into postings. It groups them first, and so meets
/// the run's large table once for each distinct word.
class Inverter {
  public:
    explicit Inverter(const Schema& schema) : schema_(&schema) {}

    analysis::PartSize add(std::string_view document, uint32_t row, Sorter& sorter);

  private:
    /// The words of one span, whose positions follow each other.
    struct Stretch {
        uint32_t words;
        uint32_t first_position;
    };

    void add_words(std::string_view text, size_t slack, std::string_view prefix);
    void add_word(std::string_view term, size_t prefix_size);
    void group_positions();
    void order_terms();
    void add_postings(std::span<const uint32_t> terms);

    const Schema* schema_;
    Sorter* sorter_ = nullptr;
    uint32_t row_ = 0;
    DocumentWords words_;
    std::vector<Stretch> stretches_;
    std::vector<uint32_t> stop_terms_;
    /// For each term, where its positions end.
    HugeArray<uint32_t> ends_;
    HugeArray<uint32_t> positions_;
    HugeArray<uint32_t> order_;
    HugeArray<char> encoded_;
};

}  // namespace windrow::index
