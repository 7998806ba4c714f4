#include "search/addresses/address_counts.h"

#include <algorithm>
#include <map>
#include <queue>

#include "analysis/keys/address_keys.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::search {
namespace {

/// Steps through the live entries of one segment, less the extra ones of addresses with tags.
class Occurrences {
  public:
    Occurrences(const index::Segment& segment, KeyRange range)
        : segment_(&segment), cursor_(segment, std::move(range)) {}

    bool next() {
        while (cursor_.next()) {
            if (!segment_->removed().contains(cursor_.posting().row) && !analysis::is_untagged_key(key()))
                return true;
        }
        return false;
    }

    const std::string& key() const { return cursor_.key(); }

  private:
    const index::Segment* segment_;
    index::EntryCursor cursor_;
};

/// `group_of` gives the start that a key shares with the others of its group.
AddressRanking rank_groups(const index::Index& index, analysis::Space space, size_t count,
                           std::string_view (*group_of)(std::string_view),
                           std::string (*name_of)(std::string_view)) {
    const auto comes_later = [](const Occurrences* a, const Occurrences* b) { return a->key() > b->key(); };
    std::priority_queue<Occurrences*, std::vector<Occurrences*>, decltype(comes_later)> waiting(comes_later);
    std::vector<Occurrences> segments;
    segments.reserve(index.segments().size());
    for (const index::Segment& segment : index.segments()) {
        if (segments.emplace_back(segment, KeyRange::starting_with(analysis::make_key(space))).next())
            waiting.push(&segments.back());
    }

    AddressRanking ranking;
    const auto ranks_higher = [](const AddressCount& a, const AddressCount& b) {
        return std::tie(b.occurrences, a.name) < std::tie(a.occurrences, b.name);
    };
    while (!waiting.empty()) {
        const std::string group(group_of(waiting.top()->key()));
        AddressCount counted{name_of(group)};
        while (!waiting.empty() && waiting.top()->key().starts_with(group)) {
            Occurrences* segment = waiting.top();
            waiting.pop();
            bool has_more = true;
            for (; has_more && segment->key().starts_with(group); has_more = segment->next())
                ++counted.occurrences;
            if (has_more) waiting.push(segment);
        }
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
    for (const index::Segment& segment : index.segments()) {
        KeyRange rest = range;
        for (size_t taken = 0; taken < count; ++taken) {
            Occurrences entries(segment, rest);
            if (!entries.next()) break;
            const std::string key = entries.key();
            uint64_t& occurrences = found[key];
            for (bool is_same = true; is_same && occurrences < most_counted_in_completion; ++occurrences)
                is_same = entries.next() && entries.key() == key;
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
