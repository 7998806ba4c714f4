#include "search/syntax/bates_field.h"

#include <algorithm>

#include "analysis/words/folding.h"
#include "analysis/words/terms.h"
#include "base/error.h"
#include "base/utf8.h"
#include "index/postings/segment_postings.h"
#include "model/bates.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;
using Take = std::function<void(RowRef)>;

/// A set of numbers, in folded form.
struct Numbers {
    /// They all start so.
    std::string start;
    std::function<bool(std::string_view)> has;
};

Numbers read_range(std::string_view low_text, std::string_view high_text) {
    const std::optional<BatesNumber> low = BatesNumber::parse(low_text);
    const std::optional<BatesNumber> high = BatesNumber::parse(high_text);
    const BatesNumber series = low.value_or(high.value_or(BatesNumber()));
    const bool is_sound = series.digits > 0 && (low || low_text.empty()) &&
                          (high ? high->prefix.empty() || high->prefix == series.prefix : high_text.empty());
    if (!is_sound) throw UsageError("a range of Bates numbers has one prefix, as in ABC0010..ABC0020");
    const uint64_t first = low ? low->value : 0;
    const uint64_t last = high ? high->value : UINT64_MAX;
    if (first > last) throw UsageError("this range ends before it starts");
    // Whatever follows the digits, ABC0012.001 and ABC0012_R lie where ABC0012 does.
    return {
        std::string(series.prefix), [first, last, skipped = series.prefix.size()](std::string_view number) {
            const auto value = number_in<uint64_t>(number.substr(skipped));
            return number.size() > skipped && is_digit(number[skipped]) && value >= first && value <= last;
        }};
}

Numbers read_numbers(const std::string& value) {
    const std::string_view text = value;
    if (const size_t dots = text.find(".."); dots != npos)
        return read_range(trim(text.substr(0, dots)), trim(text.substr(dots + 2)));
    return {value.substr(0, value.find_first_of("*?")),
            [value](std::string_view number) { return fits_wildcard(number, value); }};
}

void find_received(const index::Index& index, const Numbers& numbers, const Take& take) {
    const std::string start = (std::string(built_in_info(Field::property).prefix) += bates_property) += '=';
    const KeyRange range = KeyRange::starting_with(start + numbers.start);
    index.prefetch_entries(range);
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        for (index::EntryCursor cursor = index.entries(segment, range); cursor.next();) {
            if (!numbers.has(std::string_view(cursor.key()).substr(start.size()))) continue;
            for (index::PostingList list = index.segments()[segment].postings().postings_of(cursor.key());
                 list.row() != index::end_of_list; list.next()) {
                if (const RowRef row{segment, list.row()}; !index.is_removed(row)) take(row);
            }
        }
    }
}

}  // namespace

RowFinder read_bates_field(std::string_view value, const Schema& schema) {
    if (!schema.fulltext) throw UsageError("this index was built without index.fulltext, which bates: needs");
    return [numbers = read_numbers(analysis::fold_case(escape_stray_bytes(trim(value))))](
               const index::Index& index, const Take& take) { find_received(index, numbers, take); };
}

}  // namespace windrow::search
