#pragma once

#include <map>

#include "review/production/plan.h"

namespace windrow::review {

/// The documents directly inside each document of a family, by its id. A withheld one's name is not given.
inline std::map<ItemId, Attachments> list_attachments(const index::Index& index, const PlannedFamily& family,
                                                      const index::BatesSeries& series) {
    std::map<ItemId, Attachments> attachments;
    for (const PlannedDocument& document : std::span(family.documents).subspan(1)) {
        const Item item = index.item(document.row);
        Attachments& of_parent = attachments[item.parent];
        of_parent.numbers.push_back(series.format(document.number));
        of_parent.names.emplace_back(document.treatment == Treatment::withheld ? "(withheld)" : item.name());
    }
    return attachments;
}

}  // namespace windrow::review
