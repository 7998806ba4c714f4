#include "review/tags/prediction.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "index/postings/segment_postings.h"
#include "index/tags/hash_chains.h"
#include "review/tags/logistic.h"
#include "search/match/tasks.h"

// An item's feature for a term is (1 + ln count) · ln(items / holders) / √words. The root of its number of
// words stands in for the usual Euclidean length, which postings do not give.
namespace windrow::review {
namespace {

/// Random unreviewed items count as weak examples of a no, so that learning can start from one yes.
constexpr size_t presumed_examples = 500;
constexpr double cost_of_presumed = 1;
constexpr double cost_of_coded = 3;
/// The value of the feature that every item has. It is large, so that its weight is hardly held back.
constexpr float constant_feature = 3;

// These bound the time of a round.
constexpr size_t most_examples_of_a_kind = 5000;
constexpr uint32_t most_words_of_an_example = 10'000;
constexpr size_t most_model_terms = 30'000;

double damp(uint64_t count) {
    return 1 + std::log(static_cast<double>(count));
}

struct Term {
    std::string text;
    Field field;
    /// How many examples have it.
    uint32_t examples = 0;
    /// 0 if the model leaves it out.
    double rarity = 0;
    /// As Postings::Term has it.
    std::vector<std::pair<uint32_t, uint64_t>> in_split_items = {};
};

class Learner {
  public:
    Learner(search::Postings& postings, const Coding& coding)
        : postings_(postings), index_(postings.index()) {
        // Each round presumes other items, so that no relevant one is held down for long.
        const uint64_t round = coding.yes.size() + coding.no.size();
        std::vector<RowRef> items;
        const auto choose = [&](const std::vector<RowRef>& from, size_t size, bool is_relevant, double cost) {
            for (const RowRef item : draw_items(index_, from, size, round)) {
                items.push_back(item);
                examples_.push_back({{}, is_relevant, cost});
            }
        };
        choose(coding.yes, most_examples_of_a_kind, true, cost_of_coded);
        choose(coding.no, most_examples_of_a_kind, false, cost_of_coded);
        choose(coding.unreviewed, presumed_examples, false, cost_of_presumed);
        read_examples(items);
        find_rarities();
        weigh_examples();
        weights_ = fit_logistic(examples_, terms_.size() + 1);
    }

    search::Hits score(const std::vector<RowRef>& items) const {
        std::vector<std::vector<int64_t>> sums(index_.segment_count());
        search::run_tasks(
            sums.size(), postings_.options().threads_for(index_.live_words()), postings_.options().check,
            [&](size_t segment, const search::Check& check) { sums[segment] = add_up(segment, check); });
        std::vector<int64_t> split_sums(postings_.split_items().size());
        for (const uint32_t number : model_) {
            for (const auto& [item, count] : terms_[number].in_split_items)
                split_sums[item] += points(number, count);
        }

        const double constant = weights_.back() * constant_feature;
        search::Hits hits;
        hits.reserve(items.size());
        for (const RowRef item : items) {
            const index::TextPart* part = index_.part_at(item);
            const int64_t sum = part != nullptr ? split_sums[postings_.split_items().number_of(item)]
                                                : sums[item.segment][item.row];
            const uint64_t words =
                std::max<uint64_t>(part != nullptr ? part->item_words : index_.words(item), 1);
            const double log_odds = constant + static_cast<double>(sum) / point_scale / std::sqrt(words);
            hits.push_back({item, std::llround(log_odds * search::score_scale)});
        }
        return hits;
    }

  private:
    /// Sums are of whole numbers, so that they do not depend on the order of the terms.
    static constexpr double point_scale = 1e9;

    /// In row order, in which each frame of the text is unpacked once.
    void read_examples(const std::vector<RowRef>& items) {
        std::vector<size_t> order(items.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](size_t at) { return items[at]; });
        index_.storage().prefetch(items.size(), [&](size_t at) { index_.document(items[at], 0, 1); });
        for (const size_t at : order) {
            postings_.options().check();
            examples_[at].features = count_terms(items[at]);
        }
    }

    /// The terms that a word without a field would find, in the order of their first use.
    std::vector<Feature> count_terms(RowRef item) {
        std::vector<Feature> features;
        uint32_t words = 0;
        const auto count = [&](const analysis::WordScanner& scanner, const Span& span, uint32_t) {
            if (words == most_words_of_an_example) return;
            ++words;
            if (scanner.word().size() > analysis::longest_plain_term || !is_bare(span.field)) return;
            const uint32_t number = number_of(scanner.word(), span.field);
            if (counts_[number]++ == 0) features.push_back({number, 0});
        };
        for (const RowRef row : index_.rows_of(item)) {
            if (words < most_words_of_an_example)
                analysis::for_each_word(index_.document(row), index_.schema(), count);
        }
        for (Feature& feature : features) {
            feature.value =
                static_cast<float>(damp(std::exchange(counts_[feature.number], 0)) / std::sqrt(words));
            ++terms_[feature.number].examples;
        }
        return features;
    }

    bool is_bare(Field field) const {
        return field == Field::body || index_.schema().info(field).has(FieldInfo::bare);
    }

    uint32_t number_of(std::string_view text, Field field) {
        const uint64_t key = hash64(text);
        uint32_t found = numbers_.size();
        numbers_.for_each(key, [&](uint32_t number) {
            if (terms_[number].text == text) found = number;
        });
        if (found < numbers_.size()) return found;
        numbers_.add(key);
        terms_.push_back({std::string(text), field});
        counts_.push_back(0);
        return found;
    }

    /// The terms of the relevant examples come first, and among those the ones in most examples.
    void choose_terms() {
        std::vector<bool> is_in_relevant(terms_.size());
        for (const Example& example : examples_) {
            for (const Feature& feature : example.features)
                is_in_relevant[feature.number] = is_in_relevant[feature.number] || example.is_relevant;
        }
        model_.resize(terms_.size());
        std::iota(model_.begin(), model_.end(), 0);
        if (model_.size() > most_model_terms) {
            std::ranges::nth_element(
                model_, model_.begin() + most_model_terms, std::greater(), [&](uint32_t number) {
                    const Term& term = terms_[number];
                    return std::pair(uint64_t{term.examples} * (is_in_relevant[number] ? 4 : 1),
                                     hash64(term.text));
                });
            model_.resize(most_model_terms);
        }
        std::ranges::sort(model_, {}, [&](uint32_t number) { return std::string_view(terms_[number].text); });
    }

    void find_rarities() {
        choose_terms();
        const auto items = static_cast<double>(index_.live_items());
        index_.storage().prefetch(model_.size() * index_.segment_count(), [&](size_t at) {
            index_.segments()[at / model_.size()].postings().postings_of(
                terms_[model_[at % model_.size()]].text);
        });
        for (const uint32_t number : model_) {
            Term& term = terms_[number];
            const search::Word word{term.text.substr(index_.schema().info(term.field).prefix.size())};
            // A term of one item says nothing about another.
            for (const search::Postings::Term& found : postings_.terms(word, {term.field})) {
                if (found.frequency > 1) term.rarity = std::log(items / static_cast<double>(found.frequency));
                term.in_split_items = found.in_split_items;
            }
            postings_.forget();
        }
        std::erase_if(model_, [&](uint32_t number) { return terms_[number].rarity <= 0; });
    }

    /// Scales the rarities so that an example's features have a length of about 1, in any collection.
    void weigh_examples() {
        double squares = 0;
        for (Example& example : examples_) {
            std::erase_if(example.features,
                          [&](const Feature& feature) { return terms_[feature.number].rarity <= 0; });
            for (const Feature& feature : example.features)
                squares += std::pow(feature.value * terms_[feature.number].rarity, 2);
        }
        for (const uint32_t number : model_)
            terms_[number].rarity /= std::sqrt(squares / static_cast<double>(examples_.size()));
        for (Example& example : examples_) {
            for (Feature& feature : example.features)
                feature.value *= static_cast<float>(terms_[feature.number].rarity);
            example.features.push_back({static_cast<uint32_t>(terms_.size()), constant_feature});
        }
    }

    int64_t points(uint32_t number, uint64_t count) const {
        return std::llround(weights_[number] * terms_[number].rarity * damp(count) * point_scale);
    }

    /// The points of each row of a segment. Any thread may call it.
    std::vector<int64_t> add_up(size_t segment_number, const search::Check& check) const {
        const index::Segment& segment = index_.segments()[segment_number];
        std::vector<int64_t> sums(segment.rows());
        std::array<uint32_t, 256> rows{};
        std::array<uint32_t, 256> counts{};
        std::array<int64_t, 16> points_by_count{};
        for (const uint32_t number : model_) {
            check();
            index::PostingList list = segment.postings().postings_of(terms_[number].text);
            if (list.size() == 0) continue;
            for (size_t count = 1; count < points_by_count.size(); ++count)
                points_by_count[count] = points(number, count);
            while (list.row() != index::end_of_list) {
                const size_t size = list.read(index::end_of_list, rows, counts.data());
                for (size_t at = 0; at < size; ++at)
                    sums[rows[at]] += counts[at] < points_by_count.size() ? points_by_count[counts[at]]
                                                                          : points(number, counts[at]);
            }
        }
        return sums;
    }

    search::Postings& postings_;
    const index::Index& index_;

    std::vector<Example> examples_;
    std::vector<Term> terms_;
    index::HashChains numbers_;
    /// By term, in the example that is being read.
    std::vector<uint32_t> counts_;
    /// The numbers of the terms that count, in the order of their text.
    std::vector<uint32_t> model_;
    /// By term, and last for the constant feature.
    std::vector<double> weights_;
};

}  // namespace

search::Hits predict(search::Postings& postings, const Coding& coding) {
    const index::Index& index = postings.index();
    if (!index.schema().fulltext)
        throw Error(index.folder() + " has no words to learn from, as its job set index.fulltext = false");
    return Learner(postings, coding).score(coding.unreviewed);
}

}  // namespace windrow::review
