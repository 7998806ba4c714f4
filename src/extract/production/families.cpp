#include "extract/production/families.h"

#include <algorithm>

#include "extract/production/page_lists.h"

namespace windrow::extract {

void RowFamilies::add(const Row& row) {
    const auto mention = [this](Mentions& mentions, std::string_view number) {
        if (!number.empty()) mentions.emplace_back(number_key(number), rows());
    };
    mention(numbers_, row.number);
    if (row.control_number != row.number) mention(control_numbers_, row.control_number);
    mention(named_parents_, row.parent);
    mention(groups_, row.group);
    for (const std::string_view attachment : row.attachments) mention(named_attachments_, attachment);
    has_group_.push_back(!row.group.empty());
    // The key of a number is odd.
    keys_.push_back(uint64_t{rows()} << 1);
}

void RowFamilies::resolve(const Numbering& numbering, bool groups_are_ranges, uint64_t most_depth) {
    for (Mentions* mentions : {&numbers_, &control_numbers_, &groups_}) std::ranges::sort(*mentions);
    uint64_t last_key = 0;
    for (const auto& [key, row] : numbers_) {
        if (std::exchange(last_key, key) != key) keys_[row] = key;
    }

    parents_.assign(rows(), none);
    was_cut_off_.resize(rows());
    join_listed_attachments();
    for (const auto& [key, row] : std::exchange(named_parents_, {})) {
        if (const uint32_t parent = row_named(key); parent != none && parent != row) parents_[row] = parent;
    }
    cut_loops(most_depth);
    join_groups(numbering, groups_are_ranges);
    numbering.for_each_in_family_range([&](uint32_t row, uint32_t earlier) {
        if (!has_group_[row]) join(row, earlier);
    });
    cut_loops(most_depth);
    attachments_.resize(rows());
    for (const uint32_t parent : parents_) {
        if (parent != none) ++attachments_[parent];
    }
}

void RowFamilies::join_listed_attachments() {
    const Mentions mentions = std::exchange(named_attachments_, {});
    std::vector<uint32_t> listed(mentions.empty() ? 0 : rows());
    for (const auto& [key, parent] : mentions) ++listed[parent];
    for (const auto& [key, parent] : mentions) {
        const uint32_t row = row_named(key);
        if (row == none || row == parent) continue;
        // A head may also list the attachments of its attachments, whose own lists are shorter.
        if (parents_[row] == none || listed[parent] < listed[parents_[row]]) parents_[row] = parent;
    }
}

void RowFamilies::cut_loops(uint64_t most_depth) {
    for (uint32_t row = 0; row < rows(); ++row) {
        uint32_t above = parents_[row];
        for (uint64_t depth = 1; above != none && above != row && depth < most_depth; ++depth)
            above = parents_[above];
        if (above == none) continue;
        parents_[row] = none;
        was_cut_off_[row] = true;
    }
}

void RowFamilies::join_groups(const Numbering& numbering, bool groups_are_ranges) {
    const Mentions groups = std::exchange(groups_, {});
    for (auto first = groups.begin(), end = first; first != groups.end(); first = end) {
        end = std::find_if(first, groups.end(), [&](const auto& each) { return each.first != first->first; });
        uint32_t named = row_named(first->first);
        // A group such as "12" may only happen to be the control number of a row in another group.
        if (named != none && has_group_[named] &&
            !std::binary_search(first, end, std::pair(first->first, named)))
            named = none;
        uint32_t head = named != none ? named : first->second;
        for (auto member = first; member != end && (groups_are_ranges || named == none); ++member) {
            if (numbering.precedes(member->second, head)) head = member->second;
        }
        if (named != none) join(named, head);
        for (auto member = first; member != end; ++member) join(member->second, head);
    }
}

void RowFamilies::join(uint32_t row, uint32_t relative) {
    if (parents_[row] != none || row == relative) return;
    if (const uint32_t head = head_of(relative); head != row) parents_[row] = head;
}

uint32_t RowFamilies::row_named(uint64_t key) const {
    for (const Mentions* mentions : {&numbers_, &control_numbers_}) {
        const auto found = std::ranges::lower_bound(*mentions, std::pair(key, uint32_t{0}));
        if (found != mentions->end() && found->first == key) return found->second;
    }
    return none;
}

std::optional<uint32_t> RowFamilies::find(std::string_view number) const {
    const uint32_t row = row_named(number_key(number));
    return row == none ? std::nullopt : std::optional(row);
}

std::optional<uint32_t> RowFamilies::parent_of(uint32_t row) const {
    return parents_[row] == none ? std::nullopt : std::optional(parents_[row]);
}

uint32_t RowFamilies::head_of(uint32_t row) const {
    while (parents_[row] != none) row = parents_[row];
    return row;
}

}  // namespace windrow::extract
