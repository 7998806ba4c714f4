#include "search/ranking/ranker.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "search/mining/prose.h"
#include "search/ranking/occurrences.h"
#include "search/ranking/stemming.h"
#include "search/ranking/unspaced.h"
#include "search/syntax/clause.h"

namespace windrow::search {
namespace {

/// The same for all forms of a stem.
std::string key_of(const Phrase& phrase) {
    std::string key;
    for (const Word& word : phrase.words) (key += stem_of(word)) += ' ';
    return key;
}

/// Sums the weights of phrases that are the same.
class PhraseBag {
  public:
    void add(Phrase phrase) {
        const auto [known, is_new] = phrases_.try_emplace(key_of(phrase), phrase);
        if (!is_new) known->second.weight += phrase.weight;
    }

    /// The heaviest first.
    std::vector<Phrase> take() {
        std::vector<Phrase> all;
        for (auto& [key, phrase] : phrases_) all.push_back(std::move(phrase));
        std::ranges::stable_sort(all, std::greater(), &Phrase::weight);
        return all;
    }

  private:
    std::map<std::string, Phrase> phrases_;
};

double total_weight(const std::vector<Phrase>& phrases) {
    double total = 0;
    for (const Phrase& phrase : phrases) total += phrase.weight;
    return total;
}

}  // namespace

Ranker::Ranker(Matcher& matcher, const RankingModel& model, std::string stemmer)
    : matcher_(matcher),
      index_(matcher.postings().index()),
      model_(model),
      stemmer_(std::move(stemmer)),
      fields_(bare_fields(index_.schema())) {}

std::vector<Phrase> Ranker::read_prose(std::string_view text) const {
    const Schema& schema = index_.schema();
    const std::string_view language =
        stemmer_.empty() || stemmer_ == no_stemmer ? "english" : std::string_view(stemmer_);
    // Folding takes the tones from Vietnamese syllables, so it is their pairs that tell words apart.
    const bool pairs_syllables = language == vietnamese && schema.positions;
    std::string last_syllable;
    PhraseBag bag;
    for (std::string_view piece : split_at_blanks(text)) {
        const size_t caret = piece.rfind('^');
        const std::optional<double> weight =
            caret != std::string_view::npos && caret > 0 && !is_digit(piece[caret - 1])
                ? read_weight(piece.substr(caret + 1))
                : std::nullopt;
        if (weight) piece = piece.substr(0, caret);
        for (const std::vector<std::string>& unit : split_into_units(piece, schema)) {
            Phrase phrase{.fields = fields_, .weight = weight.value_or(1)};
            for (const std::string& word : unit) phrase.words.push_back({word});
            if (pairs_syllables) {
                if (!last_syllable.empty())
                    bag.add(
                        {.fields = fields_, .words = {{last_syllable}, {unit[0]}}, .weight = phrase.weight});
                last_syllable = unit.back();
            }
            const auto is_left_out = [&](const std::string& word) {
                return analysis::is_stop_word(word, schema) ||
                       (!model_.keeps_stop_words && is_function_word(word, language));
            };
            if (std::ranges::any_of(unit, is_left_out)) continue;
            if (unit.size() == 1 && !is_unspaced(unit[0])) phrase.words[0] = as_stem(unit[0], stemmer_);
            bag.add(std::move(phrase));
        }
    }
    return bag.take();
}

double Ranker::rarity(uint64_t holders) const {
    const auto with = static_cast<double>(holders);
    return std::log(1 + (static_cast<double>(index_.live_items()) - with + 0.5) / (with + 0.5));
}

Hits Ranker::score(const std::vector<Phrase>& phrases, const Hits* scope) {
    const auto all_words = static_cast<double>(index_.live_words());
    const double mean_length = all_words / static_cast<double>(index_.live_items());
    HitsUnion sums;
    double weight_found = 0;
    for (const Phrase& phrase : phrases) {
        Hits hits = count_occurrences(matcher_, phrase);
        matcher_.postings().forget();
        const double idf = rarity(hits.size());
        double in_collection = 0;
        for (const Hit& hit : hits) in_collection += static_cast<double>(hit.score);
        if (!hits.empty()) weight_found += phrase.weight;
        if (scope != nullptr) hits = among(std::move(hits), *scope);
        for (Hit& hit : hits) {
            const auto count = static_cast<double>(hit.score);
            const double points =
                model_.kind == RankingModel::Kind::dirichlet
                    ? std::log1p(count * all_words / (model_.mu * in_collection))
                    : idf * count * (model_.k1 + 1) /
                          (count +
                           model_.k1 * (1 - model_.b + model_.b * length_of(index_, hit.item) / mean_length));
            hit.score = std::llround(phrase.weight * points * score_scale);
        }
        sums.add(std::move(hits));
    }
    Hits hits = sums.take();
    if (model_.kind != RankingModel::Kind::dirichlet) return hits;
    for (Hit& hit : hits)
        hit.score -=
            std::llround(weight_found * std::log1p(length_of(index_, hit.item) / model_.mu) * score_scale);
    return hits;
}

uint64_t Ranker::count_holders(const Phrase& phrase) {
    const auto [known, is_new] = holders_.try_emplace(key_of(phrase));
    if (is_new) known->second = count_occurrences(matcher_, phrase).size();
    matcher_.postings().forget();
    return known->second;
}

/// RM3, except that a word's probability in the best hits is multiplied by its rarity, as in Rocchio's
/// method.
void Ranker::add_feedback(std::vector<Phrase>& phrases, const Hits& hits) {
    constexpr size_t most_bytes_of_an_item = size_t{32} << 10;
    // Each candidate costs a look-up, so only the commonest get one.
    constexpr uint64_t candidates_for_each_term = 10;
    const Hits best = search::rank(index_, hits, model_.feedback_items);
    PhraseBag bag;
    for (const Hit& hit : best) {
        // A language model's score is the logarithm of a probability.
        const double relevance = model_.kind == RankingModel::Kind::dirichlet
                                     ? std::exp(hit.real_score() - best.front().real_score())
                                     : hit.real_score();
        std::vector<Phrase> own = read_prose(start_of_prose(index_, hit.item, most_bytes_of_an_item));
        const double length = total_weight(own);
        for (Phrase& phrase : own) {
            phrase.weight *= relevance / length;
            if (phrase.weight > 0 && !std::ranges::all_of(phrase.words[0].text, is_digit))
                bag.add(std::move(phrase));
        }
    }
    std::vector<Phrase> added = bag.take();
    added.resize(std::min<size_t>(added.size(), candidates_for_each_term * model_.feedback_terms));
    for (Phrase& phrase : added) {
        const uint64_t holders = count_holders(phrase);
        phrase.weight *= holders > 1 ? rarity(holders) : 0;
    }
    std::ranges::stable_sort(added, std::greater(), &Phrase::weight);
    added.resize(std::min<size_t>(added.size(), model_.feedback_terms));
    if (total_weight(added) <= 0) return;

    const double scale = model_.feedback_weight * total_weight(phrases) / total_weight(added);
    for (Phrase& phrase : phrases) phrase.weight *= 1 - model_.feedback_weight;
    for (Phrase& phrase : added) {
        phrase.weight *= scale;
        if (phrase.weight > 0) phrases.push_back(std::move(phrase));
    }
}

Hits Ranker::rank(std::vector<Phrase> phrases, const Hits* scope) {
    if (!index_.schema().fulltext)
        throw UsageError("this index has no words, as its job set index.fulltext = false");
    Hits hits = score(phrases, scope);
    if (model_.feedback_items == 0 || hits.empty()) return hits;
    add_feedback(phrases, hits);
    return score(phrases, scope);
}

}  // namespace windrow::search
