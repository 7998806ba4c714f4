#include "search/telling_words.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/words/terms.h"
#include "search/mining/prose.h"

namespace windrow::search {

std::vector<std::string> find_telling_words(Postings& postings, RowRef item, size_t most) {
    constexpr size_t most_bytes = size_t{32} << 10;
    const index::Index& index = postings.index();
    const std::string prose = start_of_prose(index, item, most_bytes);
    std::map<std::string, uint64_t> counts;
    for (analysis::WordScanner scanner(prose, analysis::folding_of(index.schema())); scanner.next();) {
        if (scanner.word().size() <= analysis::longest_plain_term) ++counts[std::string(scanner.word())];
    }

    const std::vector<Field> fields = prose_fields(index.schema());
    const auto items = static_cast<double>(index.live_items());
    std::vector<std::pair<double, std::string>> weighted;
    for (const auto& [word, count] : counts) {
        postings.options().check();
        uint64_t holders = 0;
        for (const Postings::Term& term : postings.terms({word}, fields))
            holders = std::max(holders, term.frequency);
        postings.forget();
        if (holders > 1)
            weighted.emplace_back((1 + std::log(count)) * std::log(items / static_cast<double>(holders)),
                                  word);
    }
    std::ranges::sort(weighted, std::greater());
    std::vector<std::string> words(std::min(most, weighted.size()));
    for (size_t at = 0; at < words.size(); ++at) words[at] = std::move(weighted[at].second);
    return words;
}

}  // namespace windrow::search
