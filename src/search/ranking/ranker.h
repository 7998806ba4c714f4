#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "search/match/matcher.h"

namespace windrow::search {

/// The defaults are the customary ones of the literature.
struct RankingModel {
    enum class Kind : uint8_t { bm25, dirichlet };

    Kind kind = Kind::bm25;
    double k1 = 1.2;
    double b = 0.75;
    double mu = 1000;
    /// Whether prose keeps its function words.
    bool keeps_stop_words = false;
    /// The query gains the words of its best so many hits. 0 for none.
    uint64_t feedback_items = 0;
    uint64_t feedback_terms = 20;
    /// The share of the weight that those words get.
    double feedback_weight = 0.5;
};

/// Scores items by the sum over weighted phrases, each of which counts as one term.
class Ranker {
  public:
    /// `stemmer` is as in QueryOptions.
    Ranker(Matcher& matcher, const RankingModel& model, std::string stemmer);

    /// The words of a text to search for, each once, weighted by how often it occurs and by any ^N after it.
    /// In a script without spaces, they are dictionary words and pairs of characters.
    std::vector<Phrase> read_prose(std::string_view text) const;

    /// The items that have any of the phrases, among `scope` unless that is null.
    Hits rank(std::vector<Phrase> phrases, const Hits* scope);

  private:
    Hits score(const std::vector<Phrase>& phrases, const Hits* scope);
    void add_feedback(std::vector<Phrase>& phrases, const Hits& hits);
    double rarity(uint64_t holders) const;
    uint64_t count_holders(const Phrase& phrase);

    Matcher& matcher_;
    const index::Index& index_;
    RankingModel model_;
    std::string stemmer_;
    std::vector<Field> fields_;
    /// By the key of a phrase.
    std::unordered_map<std::string, uint64_t> holders_;
};

}  // namespace windrow::search
