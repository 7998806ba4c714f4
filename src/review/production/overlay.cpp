#include "review/production/overlay.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "review/export/family_facts.h"

namespace windrow::review {

uint64_t write_overlay(const std::string& path, const index::Index& index, const Selection& selection,
                       const ExportRequest& request, std::vector<LoadField> fields,
                       std::span<BatesRange> earlier) {
    using Role = LoadField::Role;
    std::erase_if(
        fields, [](const LoadField& field) { return field.role != Role::key && field.role != Role::copies; });
    if (std::ranges::count(fields, Role::key, &LoadField::role) == 0 ||
        std::ranges::count(fields, Role::copies, &LoadField::role) == 0)
        return 0;

    // Nothing more is said of a family that must be clawed back.
    std::set<std::string> passed;
    for (const Screening::Clawback& clawback : selection.screening().clawbacks())
        passed.insert(clawback.numbers->first);

    std::optional<LoadFile> overlay;
    uint64_t rows = 0;
    for (BatesRange& range : earlier) {
        const std::optional<RowRef> head = index.find(range.family.id);
        // The copies of a file that has changed are not copies of what was delivered.
        if (!head || selection.copies().key(*head) != range.family.key) continue;
        const FamilyFacts facts =
            gather_family_facts(index, selection.copies(), *head, request.criteria.unique);
        const uint64_t told = std::exchange(range.copies_hash, hash_copies(facts));
        // A volume of Windrow 0.4 did not record what it told.
        const bool has_changed =
            told == 0 ? selection.copies().copies(*head).size() > 1 : told != range.copies_hash;
        if (!has_changed || !passed.insert(range.first).second) continue;
        const Item item = index.item(*head);
        for (const std::string& number : range.documents) {
            if (!overlay) overlay.emplace(path, request.format, fields);
            overlay->add({.row = *head, .item = item, .family = facts, .number = number});
            ++rows;
        }
    }
    if (overlay) overlay->finish();
    return rows;
}

}  // namespace windrow::review
