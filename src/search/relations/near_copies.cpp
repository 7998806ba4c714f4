#include "search/relations/near_copies.h"

#include <algorithm>

#include "analysis/keys/cull_keys.h"
#include "analysis/similarity/sketch.h"
#include "model/schema.h"

namespace windrow::search {
namespace {

template <class T>
void sort_unique(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

NearCopies::NearCopies(const index::Index& index)
    : index_(index), threshold_(std::stod(index.schema().cull.similarity) / 100) {}

std::vector<std::string> NearCopies::keys_of(RowRef item) const {
    return analysis::band_keys(index_.sketch(index_.rows_of(item).front()));
}

double NearCopies::similarity(RowRef a, RowRef b) const {
    // Long texts are compared part by part, and a part that only one has counts as all different.
    std::vector<RowRef> longer = index_.rows_of(a);
    std::vector<RowRef> shorter = index_.rows_of(b);
    if (longer.size() < shorter.size()) longer.swap(shorter);
    double shared = 0;
    double words = 0;
    for (size_t part = 0; part < longer.size(); ++part) {
        const std::string sketch(index_.sketch(longer[part]));
        double weight = index_.words(longer[part]);
        if (part < shorter.size()) {
            weight = std::max<double>(weight, index_.words(shorter[part]));
            shared += weight * analysis::compare_sketches(sketch, index_.sketch(shorter[part]));
        }
        words += weight;
    }
    return words == 0 ? 0 : shared / words;
}

std::vector<NearCopy> NearCopies::find(RowRef item) const {
    std::vector<RowRef> candidates;
    for (const std::string& key : keys_of(item)) {
        index_.for_each_entry(KeyRange::exactly(key),
                              [&](const std::string&, RowRef row, const index::Posting&) {
                                  candidates.push_back(index_.item_at(row));
                              });
    }
    sort_unique(candidates);
    std::vector<std::tuple<double, ItemId, RowRef>> ranked;
    for (const RowRef other : candidates) {
        const double share = other == item ? 0 : similarity(item, other);
        if (share >= threshold_) ranked.emplace_back(-share, index_.id(other), other);
    }
    std::ranges::sort(ranked);
    std::vector<NearCopy> found;
    found.reserve(ranked.size());
    for (const auto& [negated, id, row] : ranked) found.push_back({row, -negated});
    return found;
}

NearCopies::Ranked NearCopies::first_in_band(const std::string& key) const {
    // A template can put any number of items in one band. Each is compared with only so many of them.
    constexpr size_t most_compared = 16;
    if (const Ranked* known = crowded_bands_.find(key)) return *known;
    Ranked rows;
    index_.for_each_entry(KeyRange::exactly(key), [&](const std::string&, RowRef row, const index::Posting&) {
        rows.emplace_back(index_.id(row), index_.item_at(row));
    });
    if (rows.size() <= most_compared) return rows;
    std::partial_sort(rows.begin(), rows.begin() + most_compared, rows.end());
    crowded_bands_.make_room(1);
    return crowded_bands_.put(key, {rows.begin(), rows.begin() + most_compared});
}

RowRef NearCopies::leader_of(RowRef item) const {
    Ranked candidates;
    for (const std::string& key : keys_of(item)) {
        const Ranked first = first_in_band(key);
        candidates.insert(candidates.end(), first.begin(), first.end());
    }
    sort_unique(candidates);
    const ItemId own = index_.id(item);
    for (const auto& [id, other] : candidates) {
        if (id >= own) break;
        if (similarity(item, other) >= threshold_) return other;
    }
    return item;
}

ItemId NearCopies::group(RowRef item) const {
    if (const ItemId* known = groups_.find(item)) return *known;
    if (keys_of(item).empty()) return {};
    // Ids are random and fall at each step, so the chain is short.
    const RowRef leader = leader_of(item);
    const ItemId id = leader == item ? index_.id(item) : group(leader);
    groups_.make_room(1);
    return groups_.put(item, id);
}

}  // namespace windrow::search
