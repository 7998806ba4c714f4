#include "search/facets.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "analysis/addresses/addresses.h"
#include "search/timeline.h"

namespace windrow::search {
namespace {

/// The address of each sender and recipient, or the name of one who has none.
std::set<std::string> correspondents_in(const Meta& meta) {
    std::set<std::string> people;
    for (const MetaField& field : meta) {
        if (field.name != "from" && field.name != "to" && field.name != "cc" && field.name != "bcc") continue;
        for (const std::string& mailbox : field.values) {
            std::string person = mailbox;
            for (analysis::AddressScanner scanner(mailbox); scanner.next();) person = scanner.address();
            people.insert(std::move(person));
        }
    }
    return people;
}

}  // namespace

bool Filters::empty() const {
    return !dates && !undated && std::ranges::all_of(chosen, &std::vector<std::string>::empty);
}

FacetTable::FacetTable(const index::Index& index) {
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
        blocks_.emplace_back(index.rows_in(segment) / block_rows + 1);
}

bool FacetTable::is_loaded(RowRef row) const {
    return !blocks_[row.segment][row.row / block_rows].empty() && entry(row).code_count > 0;
}

void FacetTable::add(const index::Index& index, RowRef row) {
    const auto add_code = [&](Facet facet, const std::string& value) {
        Dictionary& dictionary = dictionaries_[static_cast<size_t>(facet)];
        const auto [known, is_new] = dictionary.codes.try_emplace(value, dictionary.values.size());
        if (is_new) dictionary.values.push_back(&known->first);
        codes_.push_back(known->second);
    };
    const auto [catalog, number] = index.catalog(row);
    const Meta meta = parse_meta(catalog.meta(number));
    const size_t first = codes_.size();
    add_code(Facet::custodian, catalog.custodian(number));
    add_code(Facet::type, catalog.type(number));
    add_code(Facet::status, std::string(name_of(catalog.status(number))));
    for (const std::string& person : correspondents_in(meta)) add_code(Facet::correspondent, person);

    std::vector<Entry>& block = blocks_[row.segment][row.row / block_rows];
    block.resize(block_rows);
    block[row.row % block_rows] = {date_in(meta).value_or(no_date), first, codes_.size() - first};
}

std::shared_lock<std::shared_mutex> FacetTable::load(const index::Index& index, const Check& check,
                                                     const Hits& hits) {
    for (auto next = hits.begin();;) {
        std::shared_lock reading(mutex_);
        next = std::find_if(next, hits.end(), [&](const Hit& hit) { return !is_loaded(hit.item); });
        if (next == hits.end()) return reading;
        reading.unlock();

        // A few at a time, so that a search of everything holds up no other.
        check();
        const std::scoped_lock writing(mutex_);
        for (const auto end = next + std::min<ptrdiff_t>(block_rows, hits.end() - next); next != end;
             ++next) {
            if (!is_loaded(next->item)) add(index, next->item);
        }
    }
}

std::span<const FacetTable::Code> FacetTable::codes(RowRef row, Facet facet) const {
    const Entry& found = entry(row);
    const std::span<const Code> all(&codes_[found.first_code], found.code_count);
    return all.subspan(static_cast<size_t>(facet), facet == Facet::correspondent ? std::dynamic_extent : 1);
}

Hits FacetTable::filter(const index::Index& index, const Check& check, Hits hits, const Filters& filters) {
    if (filters.empty()) return hits;
    const std::shared_lock lock = load(index, check, hits);
    for (size_t number = 0; number < facet_names.size(); ++number) {
        const auto facet = static_cast<Facet>(number);
        const std::set<std::string> chosen(filters.chosen[number].begin(), filters.chosen[number].end());
        if (chosen.empty()) continue;
        std::vector<bool> is_chosen(dictionaries_[number].values.size());
        for (const std::string& value : chosen) {
            const auto known = dictionaries_[number].codes.find(value);
            if (known != dictionaries_[number].codes.end()) is_chosen[known->second] = true;
        }
        const ptrdiff_t needed = needs_every_choice(facet) ? std::ssize(chosen) : 1;
        std::erase_if(hits, [&](const Hit& hit) {
            return std::ranges::count_if(codes(hit.item, facet),
                                         [&](Code code) -> bool { return is_chosen[code]; }) < needed;
        });
    }
    std::erase_if(hits, [&](const Hit& hit) {
        const int64_t date = entry(hit.item).date;
        return filters.undated ? date != no_date
                               : filters.dates && (date < filters.dates->first || date > filters.dates->last);
    });
    return hits;
}

FacetCounts FacetTable::count(const index::Index& index, const Check& check, const Hits& hits, Facet facet,
                              size_t limit) {
    const std::shared_lock lock = load(index, check, hits);
    const std::vector<const std::string*>& values = dictionaries_[static_cast<size_t>(facet)].values;
    std::vector<uint64_t> counts(values.size());
    std::vector<Code> found;
    for (const Hit& hit : hits) {
        for (const Code code : codes(hit.item, facet)) {
            if (counts[code]++ == 0) found.push_back(code);
        }
    }
    const auto end = found.begin() + static_cast<ptrdiff_t>(std::min(limit, found.size()));
    std::partial_sort(found.begin(), end, found.end(), [&](Code a, Code b) {
        return std::tie(counts[b], *values[a]) < std::tie(counts[a], *values[b]);
    });
    FacetCounts result{found.size()};
    std::for_each(found.begin(), end, [&](Code code) {
        result.values.push_back({*values[code], counts[code]});
    });
    return result;
}

void FacetTable::for_each_date(const index::Index& index, const Check& check, const Hits& hits,
                               const std::function<void(std::optional<int64_t>)>& take) {
    const std::shared_lock lock = load(index, check, hits);
    for (const Hit& hit : hits) {
        const int64_t date = entry(hit.item).date;
        take(date == no_date ? std::nullopt : std::optional(date));
    }
}

}  // namespace windrow::search
