#include "search/mining/concordance.h"

#include <algorithm>

#include "analysis/records/record_marks.h"
#include "base/ascii.h"
#include "base/one_line.h"
#include "base/utf8.h"
#include "search/match/extents.h"
#include "search/mining/prose.h"

namespace windrow::search {
namespace {

std::string as_shown(std::string_view text) {
    return on_one_line(analysis::without_marks(text));
}

/// The offset after so many characters, or the size.
size_t skip_characters(std::string_view text, size_t count) {
    size_t at = 0;
    for (; count > 0 && at < text.size(); --count) next_character(text, at);
    return at;
}

ConcordanceLine cut_line(const WordedText& text, size_t begin, size_t end, size_t width) {
    // Enough for the widest characters, and for much white space.
    const size_t reach = 16 * width;
    const std::vector<size_t>& starts = text.value_starts();
    const auto next_value = std::ranges::upper_bound(starts, begin);
    const std::string_view all = text.text();
    const size_t from =
        std::max(*std::prev(next_value), character_start(all, begin - std::min(begin, reach)));
    const size_t to = std::max(end, std::min(next_value == starts.end() ? all.size() : *next_value,
                                             character_start(all, end + reach)));
    std::string left = as_shown(all.substr(from, begin - from));
    std::string right = as_shown(all.substr(end, to - end));
    const auto characters =
        static_cast<size_t>(std::ranges::count_if(left, std::not_fn(is_continuation_byte)));
    left.erase(0, skip_characters(left, characters - std::min(characters, width)));
    right.resize(skip_characters(right, width));
    if (left.starts_with(' ')) left.erase(0, 1);
    if (right.ends_with(' ')) right.pop_back();
    return {std::move(left), as_shown(all.substr(begin, end - begin)), std::move(right)};
}

}  // namespace

bool for_each_occurrence(Postings& postings, const Query& query, RowRef item, size_t width,
                         const std::function<bool(const ConcordanceLine&)>& take) {
    const index::Index& index = postings.index();
    std::vector<const Query*> clauses;
    collect_clauses(query, clauses);
    const std::vector<RowRef> rows = index.rows_of(item);
    std::optional<Extent> last;
    for (size_t part = 0; part < rows.size(); ++part) {
        Extents places;
        for (const Query* clause : clauses)
            std::ranges::copy(find_matches_around(postings, *clause, rows[part]), std::back_inserter(places));
        if (places.empty()) continue;
        std::sort(places.begin(), places.end());
        // A match or its context may reach into the neighbouring parts.
        const size_t first = part - std::min<size_t>(part, 1);
        const WordedText text(index, std::span(rows).subspan(first, std::min(rows.size(), part + 2) - first),
                              false);
        const auto word_at = [&](uint64_t position) {
            return std::ranges::lower_bound(text.words(), position, {}, &WordedText::Place::position);
        };
        for (const Extent& place : places) {
            if ((last && place <= *last) || word_at(place.last) == text.words().end()) continue;
            last = place;
            if (!take(cut_line(text, word_at(place.first)->begin, word_at(place.last)->end, width)))
                return false;
        }
    }
    return true;
}

}  // namespace windrow::search
