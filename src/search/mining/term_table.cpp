#include "search/mining/term_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/words/words.h"
#include "base/ascii.h"
#include "search/columns/columns.h"
#include "search/mining/prose.h"
#include "search/ranking/stemming.h"

namespace windrow::search {

std::string guess_language(const index::Index& index, const Hits& items) {
    constexpr size_t most_items = 100;
    constexpr size_t bytes_of_each = 2000;
    // The lowest ids are a random sample, and the same one however the rows lie.
    std::vector<std::pair<ItemId, RowRef>> sample;
    for (const Hit& hit : items) sample.emplace_back(index.id(hit.item), hit.item);
    const auto end = sample.begin() + static_cast<ptrdiff_t>(std::min(sample.size(), most_items));
    std::partial_sort(sample.begin(), end, sample.end());
    std::string text;
    for (auto each = sample.begin(); each != end; ++each)
        (text += start_of_prose(index, each->second, bytes_of_each)) += '\n';
    return guess_stemmer(analysis::split_words(text));
}

TermCounter::Options choose_terms(const index::Index& index, const Hits& items, uint64_t words,
                                  std::string_view field, bool drops_stop_words) {
    constexpr uint64_t longest_phrase = 10;
    if (words == 0 || words > longest_phrase)
        throw UsageError(fmt::format("a term has 1 to {} words", longest_phrase));
    TermCounter::Options options{.words = words};
    if (field.empty()) {
        if (words > 1 || drops_stop_words) options.stop_language = guess_language(index, items);
        return options;
    }
    if (words > 1) throw UsageError("count phrases or the values of a field, not both");
    options.field = find_column_field(index.schema(), to_lower(field));
    if (options.field == nullptr)
        throw UsageError(fmt::format("`{}` is no field that `annotate` or `cluster` has made", field));
    return options;
}

TermTable total_terms(const index::Index& index, const Hits& items, const TermCounter::Options& options,
                      uint64_t limit, const Check& check) {
    TermCounter counter(index, options);
    std::vector<uint64_t> documents;
    std::vector<uint64_t> occurrences;
    for (const Hit& hit : items) {
        check();
        const std::span<const TermCount> counts = counter.count(hit.item);
        documents.resize(counter.terms().size());
        occurrences.resize(documents.size());
        for (const auto [term, count] : counts) {
            ++documents[term];
            occurrences[term] += count;
        }
    }
    std::vector<uint32_t> order(documents.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](uint32_t term) { return documents[term] == 0; });
    TermTable table{order.size()};
    const TermNumbers& terms = counter.terms();
    const auto comes_first = [&](uint32_t a, uint32_t b) {
        return occurrences[a] != occurrences[b] ? occurrences[a] > occurrences[b]
                                                : terms.text(a) < terms.text(b);
    };
    if (limit > 0 && limit < order.size()) {
        std::ranges::nth_element(order, order.begin() + static_cast<ptrdiff_t>(limit), comes_first);
        order.resize(limit);
    }
    std::ranges::sort(order, comes_first);
    for (const uint32_t term : order)
        table.commonest.push_back({std::string(terms.text(term)), documents[term], occurrences[term]});
    return table;
}

TermMatrix make_term_matrix(const index::Index& index, std::span<const RowRef> items,
                            const TermCounter::Options& options, uint64_t least_documents,
                            const Check& check) {
    std::vector<size_t> reading_order(items.size());
    std::iota(reading_order.begin(), reading_order.end(), 0);
    std::ranges::sort(reading_order, {}, [&](size_t at) { return items[at]; });
    TermCounter counter(index, options);
    std::vector<std::vector<TermCount>> rows(items.size());
    std::vector<uint32_t> documents;
    for (const size_t at : reading_order) {
        check();
        const std::span<const TermCount> counts = counter.count(items[at]);
        rows[at].assign(counts.begin(), counts.end());
        documents.resize(counter.terms().size());
        for (const TermCount& each : counts) ++documents[each.term];
    }

    std::vector<std::pair<std::string_view, uint32_t>> kept;
    size_t entries = 0;
    for (uint32_t term = 0; term < documents.size(); ++term) {
        if (documents[term] < std::max<uint64_t>(least_documents, 1)) continue;
        kept.emplace_back(counter.terms().text(term), term);
        entries += documents[term];
    }
    std::ranges::sort(kept);
    TermMatrix matrix{.row_starts = {0}};
    std::vector<int32_t> columns(documents.size(), -1);
    for (const auto& [text, term] : kept) {
        columns[term] = static_cast<int32_t>(matrix.terms.size());
        matrix.terms.emplace_back(text);
    }
    matrix.columns.reserve(entries);
    matrix.counts.reserve(entries);
    for (std::vector<TermCount>& row : rows) {
        for (const auto [term, count] : std::exchange(row, {})) {
            if (columns[term] < 0) continue;
            matrix.columns.push_back(columns[term]);
            matrix.counts.push_back(static_cast<int32_t>(std::min<uint32_t>(count, INT32_MAX)));
        }
        matrix.row_starts.push_back(std::ssize(matrix.columns));
    }
    return matrix;
}

}  // namespace windrow::search
