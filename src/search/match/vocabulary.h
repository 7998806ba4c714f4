#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "index/read/index.h"
#include "search/match/match_options.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Whether all of `word` fits the pattern, in which * is any characters and ? is one.
bool fits_wildcard(std::string_view word, std::string_view pattern);

/// Finds the terms that share a stem. It remembers the stems of all terms that it has passed.
class StemForms {
  public:
    StemForms(const index::Index& index, Check check) : index_(index), check_(std::move(check)) {}

    /// Sorted. Requires a word that is a stem.
    const std::vector<std::string>& of(const Word& word, Field field);

  private:
    using TermsByStem = std::unordered_map<std::string, std::vector<std::string>>;

    const index::Index& index_;
    Check check_;
    /// By language, field, and the start that the terms share.
    std::map<std::tuple<std::string, Field, std::string>, TermsByStem> tables_;
};

/// All terms that a query's word stands for in a field, sorted. Too many are a UsageError, never a sample.
std::vector<std::string> expand_word(const index::Index& index, const Word& word, Field field,
                                     const Check& check);

}  // namespace windrow::search
