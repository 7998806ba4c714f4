#include "search/facet_column.h"

#include <algorithm>
#include <set>

namespace windrow::search {

FacetColumn::Set FacetColumn::intern(std::span<const std::string> values) {
    if (last_set_ != 0 && std::ranges::equal(values, last_values_)) return last_set_;
    std::vector<Code> codes;
    for (const std::string& value : values) {
        const auto [known, is_new] = codes_.try_emplace(value, values_.size());
        if (is_new) values_.emplace_back(known->first);
        codes.push_back(known->second);
    }
    std::ranges::sort(codes);
    codes.erase(std::unique(codes.begin(), codes.end()), codes.end());

    std::string key;
    for (const Code code : codes) key += bytes_of(code);
    const auto [known, is_new] = sets_.try_emplace(std::move(key), set_count());
    if (is_new) {
        members_.insert(members_.end(), codes.begin(), codes.end());
        set_starts_.push_back(members_.size());
    }
    last_values_.assign(values.begin(), values.end());
    return last_set_ = known->second;
}

void FacetColumn::put(RowRef item, Set set) {
    size_ += has(item) ? 0 : 1;
    sets_of_items_.set(item, set);
}

void FacetColumn::keep(Hits& hits, const std::vector<std::string>& chosen, bool needs_all) const {
    const std::set<std::string> distinct(chosen.begin(), chosen.end());
    std::vector<bool> is_chosen(values_.size());
    for (const std::string& value : distinct) {
        if (const auto known = codes_.find(value); known != codes_.end()) is_chosen[known->second] = true;
    }
    const ptrdiff_t needed = needs_all ? std::ssize(distinct) : 1;
    std::erase_if(hits, [&](const Hit& hit) {
        return std::ranges::count_if(members(sets_of_items_.get(hit.item)),
                                     [&](Code code) -> bool { return is_chosen[code]; }) < needed;
    });
}

std::vector<FacetValue> FacetColumn::count(const Hits& hits) const {
    std::vector<uint64_t> by_set(set_count());
    for (const Hit& hit : hits) ++by_set[sets_of_items_.get(hit.item)];
    std::vector<uint64_t> by_code(values_.size());
    for (Set set = 0; set < by_set.size(); ++set) {
        if (by_set[set] == 0) continue;
        for (const Code code : members(set)) by_code[code] += by_set[set];
    }
    std::vector<FacetValue> found;
    for (Code code = 0; code < by_code.size(); ++code) {
        if (by_code[code] > 0) found.push_back({values_[code], by_code[code]});
    }
    return found;
}

}  // namespace windrow::search
