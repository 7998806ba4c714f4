#include "pipeline/mining/latent_space.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "base/ascii.h"
#include "base/stop.h"
#include "search/mining/term_table.h"

namespace windrow::pipeline {
namespace {

// These bound the time and memory of learning, whatever the size of the index.
constexpr size_t usual_sample_items = 20'000;
constexpr size_t sample_items_for_a_cluster = 50;
constexpr uint64_t most_sample_words = 5'000'000;
constexpr uint64_t most_words_of_an_item = 10'000;
constexpr size_t most_terms = 30'000;

/// In the order of their ids.
std::vector<RowRef> draw_sample(const index::Index& index, uint64_t clusters) {
    const size_t most_items = std::max<size_t>(usual_sample_items, sample_items_for_a_cluster * clusters);
    std::priority_queue<std::pair<ItemId, RowRef>> lowest;
    index.for_each_item([&](RowRef item) {
        lowest.emplace(index.id(item), item);
        if (lowest.size() > most_items) lowest.pop();
    });
    std::vector<RowRef> items(lowest.size());
    for (; !lowest.empty(); lowest.pop()) items[lowest.size() - 1] = lowest.top().second;
    uint64_t words = 0;
    for (size_t kept = 0; kept < items.size(); ++kept) {
        const index::TextPart* part = index.part_at(items[kept]);
        words += std::min<uint64_t>(part != nullptr ? part->item_words : index.words(items[kept]),
                                    most_words_of_an_item);
        if (words > most_sample_words && kept >= 2 * clusters) items.resize(kept);
    }
    return items;
}

/// The commonest terms that can tell items apart, in the order of their bytes.
std::vector<uint32_t> choose_terms(const search::TermNumbers& terms, const std::vector<uint32_t>& documents,
                                   size_t items) {
    // Among very few items, one that most have or only one has may still mark a cluster.
    const size_t most_documents = std::max<size_t>(items / 2, 10);
    const size_t least_documents = items > most_documents ? 2 : 1;
    std::vector<uint32_t> chosen(documents.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    std::erase_if(chosen, [&](uint32_t term) {
        const std::string_view text = terms.text(term);
        return documents[term] < least_documents || documents[term] > most_documents || text.size() < 2 ||
               std::ranges::all_of(text, is_digit);
    });
    const auto text_of = [&](uint32_t term) { return terms.text(term); };
    std::ranges::sort(chosen, {}, text_of);
    std::ranges::stable_sort(chosen, std::greater(), [&](uint32_t term) { return documents[term]; });
    chosen.resize(std::min(chosen.size(), most_terms));
    return chosen;
}

}  // namespace

std::vector<analysis::Weight> LatentSpace::weigh(std::span<const search::TermCount> counts) const {
    std::vector<analysis::Weight> weights;
    weights.reserve(counts.size());
    float squares = 0;
    for (const auto [term, count] : counts) {
        const float value = (count == 1 ? 1 : 1 + std::log(static_cast<float>(count))) * rarities[term];
        weights.push_back({term, value});
        squares += value * value;
    }
    for (analysis::Weight& weight : weights) weight.value /= std::sqrt(squares);
    return weights;
}

search::TermCounter LatentSpace::make_counter(const index::Index& index) const {
    search::TermNumbers numbers;
    for (const std::string& term : terms) numbers.add(term);
    search::TermCounter counter(index, {.most_words = most_words_of_an_item});
    counter.fix_terms(std::move(numbers));
    return counter;
}

Sample learn_latent_space(const index::Index& index, uint64_t clusters, uint64_t dimensions) {
    const std::vector<RowRef> items = draw_sample(index, clusters);
    search::Hits in_row_order;
    for (size_t at = 0; at < items.size(); ++at)
        in_row_order.push_back({items[at], static_cast<int64_t>(at)});
    in_row_order = search::gather(std::move(in_row_order));

    search::TermCounter counter(index, {.stop_language = search::guess_language(index, in_row_order),
                                        .most_words = most_words_of_an_item});
    std::vector<std::vector<search::TermCount>> counts(items.size());
    std::vector<uint32_t> documents;
    for (const auto& [item, at] : in_row_order) {
        throw_if_stopped();
        const std::span<const search::TermCount> own = counter.count(item);
        counts[at].assign(own.begin(), own.end());
        documents.resize(counter.terms().size());
        for (const search::TermCount& each : own) ++documents[each.term];
    }

    Sample sample;
    LatentSpace& space = sample.space;
    constexpr uint32_t none = UINT32_MAX;
    std::vector<uint32_t> numbers(documents.size(), none);
    for (const uint32_t term : choose_terms(counter.terms(), documents, items.size())) {
        numbers[term] = static_cast<uint32_t>(space.terms.size());
        space.terms.emplace_back(counter.terms().text(term));
        space.rarities.push_back(
            1 + std::log(static_cast<float>(items.size() + 1) / static_cast<float>(documents[term] + 1)));
    }
    for (std::vector<search::TermCount>& own : counts) {
        for (search::TermCount& each : own) each.term = numbers[each.term];
        std::erase_if(own, [&](const search::TermCount& each) { return each.term == none; });
        if (own.empty()) continue;
        std::ranges::copy(space.weigh(std::exchange(own, {})), std::back_inserter(sample.rows.weights));
        sample.rows.starts.push_back(sample.rows.weights.size());
    }

    space.term_vectors = analysis::find_term_vectors(sample.rows, space.terms.size(), dimensions);
    sample.places.dimensions = space.term_vectors.dimensions;
    for (size_t row = 0; row < sample.rows.size(); ++row) {
        std::vector<float> place(sample.places.dimensions);
        analysis::project(sample.rows.row(row), space.term_vectors, place);
        std::ranges::copy(place, std::back_inserter(sample.places.values));
    }
    return sample;
}

}  // namespace windrow::pipeline
