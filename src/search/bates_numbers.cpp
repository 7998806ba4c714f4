#include "search/bates_numbers.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/words/folding.h"
#include "analysis/words/terms.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/postings/segment_postings.h"
#include "index/tags/marks.h"
#include "model/bates.h"
#include "model/meta.h"
#include "model/sink.h"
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

std::string fold(std::string_view number) {
    return analysis::fold_case(escape_stray_bytes(number));
}

Numbers read_numbers(std::string_view written) {
    const std::string value = fold(trim(written));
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

using TakeProduced = std::function<void(const index::ProducedDocument&, std::optional<RowRef>)>;

/// A document has no row if it has left the index.
void find_produced(const index::Index& index, const Numbers& numbers, const TakeProduced& take) {
    std::vector<index::ProducedDocument> documents;
    std::vector<ItemId> ids;
    for (const index::ProducedVolume& volume : index::read_produced_volumes(index.storage())) {
        const index::BatesSeries series{fold(volume.series.prefix), volume.series.digits};
        if (!series.prefix.starts_with(numbers.start) && !numbers.start.starts_with(series.prefix)) continue;
        volume.for_each_document([&](const index::ProducedDocument& document) {
            for (uint64_t page = document.first; page <= document.last; ++page) {
                const std::string number = series.format(page);
                if (!number.starts_with(numbers.start) || !numbers.has(number)) continue;
                documents.push_back(document);
                return ids.push_back(document.id);
            }
        });
    }
    const std::vector<std::optional<RowRef>> rows = index::find_items(index, ids);
    for (size_t at = 0; at < rows.size(); ++at) take(documents[at], rows[at]);
}

}  // namespace

BatesNumbers::BatesNumbers(const index::Index& index) : index_(index) {
    for (const index::ProducedVolume& volume : index::read_produced_volumes(index.storage())) {
        Volume& listed = volumes_.emplace_back(Volume{volume.series, {}});
        volume.for_each_document(
            [&](const index::ProducedDocument& each) { listed.documents.push_back(each); });
    }
}

std::vector<RowRef> BatesNumbers::find(std::string_view number) const {
    std::vector<RowRef> rows;
    if (index_.schema().fulltext) {
        rows = index_.rows_with_term(
            analysis::exact_term(built_in_info(Field::property), make_property(bates_property, number)));
    }
    for (const auto& [series, documents] : volumes_) {
        if (number.size() != series.prefix.size() + series.digits) continue;
        const auto value = number_in<uint64_t>(number.substr(series.prefix.size()));
        const auto found = std::ranges::lower_bound(documents, value, {}, &index::ProducedDocument::last);
        if (found == documents.end() || found->first > value || fold(series.format(value)) != fold(number))
            continue;
        if (const std::optional<RowRef> row = index_.find(found->id)) rows.push_back(*row);
    }
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    return rows;
}

std::vector<std::string> BatesNumbers::of(const Item& item) {
    if (!by_id_) {
        std::vector<Mention>& mentions = by_id_.emplace();
        for (size_t volume = 0; volume < volumes_.size(); ++volume) {
            for (const index::ProducedDocument& document : volumes_[volume].documents)
                mentions.push_back({document.id, volume, document.first});
        }
        std::sort(mentions.begin(), mentions.end());
    }
    std::vector<std::string> numbers;
    for (const MetaField& field : parse_meta(item.meta)) {
        if (field.name == bates_property && !field.values.empty()) numbers.push_back(field.values.front());
    }
    for (auto mention = std::ranges::lower_bound(*by_id_, item.id, {}, &Mention::id);
         mention != by_id_->end() && mention->id == item.id; ++mention)
        numbers.push_back(volumes_[mention->volume].series.format(mention->number));
    return numbers;
}

RowFinder read_bates_field(std::string_view value, const Schema& schema) {
    if (!schema.fulltext) throw UsageError("this index was built without index.fulltext, which bates: needs");
    return [numbers = read_numbers(value)](const index::Index& index, const Take& take) {
        find_received(index, numbers, take);
        find_produced(index, numbers, [&](const index::ProducedDocument&, std::optional<RowRef> row) {
            if (row) take(*row);
        });
    };
}

std::string describe_doubtful_numbers(const index::Index& index, std::string_view value) {
    uint64_t changed = 0;
    uint64_t gone = 0;
    find_produced(index, read_numbers(value), [&](const auto& document, std::optional<RowRef> row) {
        gone += row ? 0 : 1;
        changed += row && index::content_check(index, *row) != document.content_check ? 1 : 0;
    });
    if (changed + gone == 0) return {};
    return fmt::format("of the documents produced as `{}`, {} changed since and {} left the index", value,
                       format_count(changed), format_count(gone));
}

}  // namespace windrow::search
