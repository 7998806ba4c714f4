#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"
#include "index/tags/hash_chains.h"

namespace windrow::search {

/// Numbers distinct texts from 0, as they come.
class TermNumbers {
  public:
    uint32_t size() const { return numbers_.size(); }
    std::optional<uint32_t> find(std::string_view text) const;
    uint32_t add(std::string_view text);
    std::string_view text(uint32_t number) const {
        return std::string_view(texts_).substr(starts_[number], starts_[number + 1] - starts_[number]);
    }

  private:
    std::optional<uint32_t> find(std::string_view text, uint64_t key) const;

    index::HashChains numbers_;
    std::string texts_;
    std::vector<size_t> starts_ = {0};
};

struct TermCount {
    uint32_t term;
    uint32_t count;
};

/// Counts the terms of one item after another.
class TermCounter {
  public:
    struct Options {
        /// With more than one word, a term is a phrase. None crosses a punctuation mark, nor starts or ends
        /// with a function word.
        size_t words = 1;
        /// The language of the function words. With one, single ones are left out too.
        std::string stop_language = {};
        /// Unless null, the terms are this field's values.
        const ColumnField* field = nullptr;
        /// The rest of an item is not read.
        uint64_t most_words = UINT64_MAX;
    };

    TermCounter(const index::Index& index, Options options) : index_(index), options_(std::move(options)) {}

    /// From now on only these terms are counted, under these numbers.
    void fix_terms(TermNumbers terms);
    const TermNumbers& terms() const { return terms_; }

    /// In the order of first use, and valid until the next call. Items in row order are read fastest.
    std::span<const TermCount> count(RowRef item);

  private:
    void note(std::string_view term);
    void note_words(RowRef item);
    void note_phrases(RowRef item);

    const index::Index& index_;
    Options options_;
    TermNumbers terms_;
    bool is_fixed_ = false;
    /// By term: its place in `counts_` plus 1, or 0. A term that is left out has a mark instead.
    std::vector<uint32_t> places_;
    std::vector<TermCount> counts_;
};

}  // namespace windrow::search
