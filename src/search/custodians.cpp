#include "search/custodians.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>

#include "analysis/words/folding.h"
#include "index/postings/segment_postings.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

std::optional<RowRef> first_row_with(const index::Index& index, const std::string& term) {
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        for (index::PostingList list = index.segments()[segment].postings().postings_of(term);
             list.row() != index::end_of_list; list.next()) {
            if (const RowRef row{segment, list.row()}; !index.is_removed(row)) return row;
        }
    }
    return std::nullopt;
}

std::set<std::string> letter_pairs(const std::string& name) {
    const std::string text = ' ' + analysis::fold_case(name) + ' ';
    std::set<std::string> pairs;
    for (size_t at = 0; at + 1 < text.size(); ++at) pairs.insert(text.substr(at, 2));
    return pairs;
}

/// Dice's coefficient, which also finds "Lee, Ann" for "Ann Lee".
double likeness(const std::set<std::string>& a, const std::set<std::string>& b) {
    const auto shared = std::ranges::count_if(a, [&](const std::string& pair) { return b.contains(pair); });
    return 2.0 * static_cast<double>(shared) / static_cast<double>(a.size() + b.size());
}

}  // namespace

std::vector<std::string> list_custodians(const index::Index& index) {
    std::vector<std::string> names;
    for (const std::string& term :
         expand_word(index, {"*", Word::Match::wildcard}, Field::custodian, [] {})) {
        if (const std::optional<RowRef> row = first_row_with(index, term))
            names.push_back(index.item(index.item_at(*row)).custodian);
    }
    std::ranges::sort(names);
    return names;
}

std::vector<std::string>::const_iterator find_custodian(const std::vector<std::string>& names,
                                                        const std::string& name) {
    return std::ranges::find(names, analysis::fold_case(name), analysis::fold_case);
}

std::string describe_nearest(const std::string& wrong, std::vector<std::string> names) {
    constexpr size_t most_named = 3;
    const std::set<std::string> pairs = letter_pairs(wrong);
    std::ranges::stable_sort(names, std::greater(),
                             [&](const std::string& each) { return likeness(pairs, letter_pairs(each)); });
    names.resize(std::min(names.size(), most_named));
    return fmt::format("the nearest {} \"{}\"", names.size() == 1 ? "is" : "are", fmt::join(names, "\", \""));
}

std::string describe_unknown_custodian(const std::string& name, std::vector<std::string> custodians) {
    return fmt::format(
        "there is no custodian `{}`; {}", name,
        custodians.empty() ? "the index has none" : describe_nearest(name, std::move(custodians)));
}

}  // namespace windrow::search
