#include "search/relations/near_copies.h"

#include <algorithm>

#include "analysis/keys/cull_keys.h"
#include "analysis/similarity/sketch.h"
#include "index/read/merged_entries.h"
#include "model/schema.h"

namespace windrow::search {
namespace {

/// A template can put any number of items in one band. Each is compared with only so many of them.
constexpr size_t most_compared = 16;

/// Adds to a sorted list of which only the start is wanted.
template <class T>
void add_if_among_first(std::vector<T>& first, const T& value) {
    first.insert(std::ranges::upper_bound(first, value), value);
    if (first.size() > most_compared) first.pop_back();
}

template <class T>
void sort_unique(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

NearCopies::NearCopies(const index::Index& index, size_t table_rows)
    : index_(index), threshold_(std::stod(index.schema().cull.similarity) / 100), table_rows_(table_rows) {
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
        segment_starts_.push_back(segment_starts_.back() + index.rows_in(segment));
}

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
    if (const Ranked* known = crowded_bands_.find(key)) return *known;
    Ranked first;
    index_.for_each_entry(KeyRange::exactly(key), [&](const std::string&, RowRef row, const index::Posting&) {
        add_if_among_first(first, {index_.id(row), index_.item_at(row)});
    });
    if (first.size() < most_compared) return first;
    crowded_bands_.make_room(1);
    return crowded_bands_.put(key, std::move(first));
}

/// The first of the sorted candidates that is a near copy with a lower id than the leader, or else the
/// leader.
RowRef NearCopies::better_leader(RowRef item, RowRef leader, const Ranked& candidates) const {
    if (candidates.empty() || candidates.front().second == leader) return leader;
    const ItemId leader_id = index_.id(leader);
    for (const auto& [id, other] : candidates) {
        if (id >= leader_id) break;
        if (similarity(item, other) >= threshold_) return other;
    }
    return leader;
}

RowRef NearCopies::leader_of(RowRef item) const {
    if (const RowRef* leader = leader_in_table(item)) return *leader;
    Ranked candidates;
    for (const std::string& key : keys_of(item)) {
        const Ranked first = first_in_band(key);
        candidates.insert(candidates.end(), first.begin(), first.end());
    }
    sort_unique(candidates);
    return better_leader(item, item, candidates);
}

RowRef* NearCopies::leader_in_table(RowRef item) const {
    const uint64_t number = number_of(item);
    return number >= table_start_ && number - table_start_ < table_.size() ? &table_[number - table_start_]
                                                                           : nullptr;
}

void NearCopies::fill_table_around(RowRef item) const {
    table_start_ = number_of(item) / table_rows_ * table_rows_;
    table_.resize(std::min<uint64_t>(table_rows_, segment_starts_.back() - table_start_));
    for (RowRef row; row.segment < index_.segment_count(); ++row.segment) {
        for (row.row = 0; row.row < index_.rows_in(row.segment); ++row.row) {
            if (RowRef* leader = leader_in_table(row)) *leader = row;
        }
    }
    Ranked first;
    std::vector<RowRef> members;
    const auto add = [&](RowRef row) {
        if (index_.is_removed(row)) return;
        const RowRef member = index_.item_at(row);
        add_if_among_first(first, {index_.id(row), member});
        if (leader_in_table(member) != nullptr) members.push_back(member);
    };
    index::MergedEntries entries(index_, KeyRange::starting_with(make_key(analysis::CullKey::band)));
    for (std::string key; !entries.done(); first.clear(), members.clear()) {
        key = entries.key();
        const RowRef opener = entries.row();
        const auto is_in_band = [&] { return !entries.done() && entries.key() == key; };
        // Most bands hold one item, whose id is then not worth reading.
        if (entries.next(); !is_in_band()) continue;
        for (add(opener); is_in_band(); entries.next()) add(entries.row());
        for (const RowRef member : members) {
            RowRef& leader = *leader_in_table(member);
            leader = better_leader(member, leader, first);
        }
    }
}

ItemId NearCopies::follow_leaders(RowRef item) const {
    if (const ItemId* known = groups_.find(item)) return *known;
    // Ids are random and fall at each step, so the chain is short.
    const RowRef leader = leader_of(item);
    const ItemId id = leader == item ? index_.id(item) : follow_leaders(leader);
    if (leader_in_table(item) != nullptr) return id;
    groups_.make_room(1);
    return groups_.put(item, id);
}

ItemId NearCopies::group(RowRef item) const {
    // The look-ups for one item take about as long as passing over the bands of so many rows.
    constexpr uint64_t rows_per_miss = 256;
    constexpr uint64_t least_misses = 16;
    if (index_.sketch(index_.rows_of(item).front()).empty()) return {};
    if (leader_in_table(item) == nullptr &&
        ++misses_ > least_misses + segment_starts_.back() / rows_per_miss) {
        misses_ = 0;
        try {
            fill_table_around(item);
        } catch (...) {
            table_.clear();
            throw;
        }
    }
    return follow_leaders(item);
}

}  // namespace windrow::search
