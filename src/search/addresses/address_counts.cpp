#include "search/addresses/address_counts.h"

#include <algorithm>
#include <map>

#include "analysis/keys/address_keys.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "index/read/merged_entries.h"

namespace windrow::search {
namespace {

/// An address with a tag has an extra entry without it, which is no occurrence of its own.
bool is_occurrence(const index::Index& index, std::string_view key, RowRef row) {
    return !index.is_removed(row) && !analysis::is_untagged_key(key);
}

/// `group_of` gives the start that a key shares with the others of its group.
AddressRanking rank_groups(const index::Index& index, analysis::Space space, size_t count,
                           std::string_view (*group_of)(std::string_view),
                           std::string (*name_of)(std::string_view)) {
    AddressRanking ranking;
    const auto ranks_higher = [](const AddressCount& a, const AddressCount& b) {
        return std::tie(b.occurrences, a.name) < std::tie(a.occurrences, b.name);
    };
    for (index::MergedEntries entries(index, KeyRange::starting_with(analysis::make_key(space)));
         !entries.done();) {
        if (!is_occurrence(index, entries.key(), entries.row())) {
            entries.next();
            continue;
        }
        const std::string group(group_of(entries.key()));
        AddressCount counted{name_of(group)};
        for (; !entries.done() && entries.key().starts_with(group); entries.next_in_group(group))
            counted.occurrences += uint64_t{is_occurrence(index, entries.key(), entries.row())};
        ranking.occurrences += counted.occurrences;
        ++ranking.distinct;
        ranking.top.push_back(std::move(counted));
        std::ranges::push_heap(ranking.top, ranks_higher);
        if (ranking.top.size() <= count) continue;
        std::ranges::pop_heap(ranking.top, ranks_higher);
        ranking.top.pop_back();
    }
    std::ranges::sort(ranking.top, ranks_higher);
    return ranking;
}

std::string_view prefix_of(std::string_view key) {
    size_t end = 1;
    for (int count = 0; count < 3 && end < key.size(); ++count) next_character(key, end);
    return key.substr(0, end);
}

}  // namespace

AddressRanking top_domains(const index::Index& index, size_t count) {
    return rank_groups(
        index, analysis::Space::domain, count, [](std::string_view key) { return key; },
        analysis::domain_of_key);
}

AddressRanking top_prefixes(const index::Index& index, size_t count) {
    return rank_groups(index, analysis::Space::address, count, prefix_of,
                       [](std::string_view key) { return std::string(key.substr(1)); });
}

std::vector<AddressCount> complete_address(const index::Index& index, std::string_view typed, size_t count) {
    const KeyRange range = KeyRange::starting_with(
        analysis::make_key(analysis::Space::address, analysis::fold_case(escape_stray_bytes(trim(typed)))));
    std::map<std::string, uint64_t> found;
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        KeyRange rest = range;
        for (size_t taken = 0; taken < count; ++taken) {
            index::EntryCursor entries = index.entries(segment, rest);
            const auto next_occurrence = [&] {
                while (entries.next()) {
                    if (is_occurrence(index, entries.key(), {segment, entries.posting().row})) return true;
                }
                return false;
            };
            if (!next_occurrence()) break;
            const std::string key = entries.key();
            uint64_t& occurrences = found[key];
            for (bool is_same = true; is_same && occurrences < most_counted_in_completion; ++occurrences)
                is_same = next_occurrence() && entries.key() == key;
            // Past the extra entries of its tagged forms too.
            rest.first = key + ',';
        }
    }
    std::vector<AddressCount> first;
    for (auto each = found.begin(); each != found.end() && first.size() < count; ++each)
        first.push_back({each->first.substr(1), each->second});
    return first;
}

}  // namespace windrow::search
