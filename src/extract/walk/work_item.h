#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>

#include "model/content.h"
#include "model/item.h"
#include "model/work_unit.h"

namespace windrow::extract {

/// What an item needs to know of those that enclose it.
struct Surroundings {
    uint64_t depth = 0;
    /// None if only containers do.
    ItemId family;
    bool is_in_message = false;
    /// How much more may be unpacked below them.
    uint64_t allowance = UINT64_MAX;

    auto members() { return std::tie(depth, family, is_in_message, allowance); }
};

/// An item whose bytes are at hand, or a text chunk of an item's text: all that any rank needs to work on
/// it.
struct WorkItem {
    /// Its place, and any trouble so far. The type is empty until it is identified.
    Item item;
    Surroundings around = {};
    bool name_is_made_up = false;
    std::string charset = {};
    std::string declared_type = {};
    bool is_recovered = false;
    /// What is done of it already. For a part, its number.
    ItemProgress progress = {};
    /// Then the content is the part's document.
    bool is_part = false;
    /// Nothing if it has no bytes to parse. Its outcome says why.
    std::optional<Content> content = {};
    /// Of a top-level file: where a parser finds it, with the other volumes of its set beside it.
    std::string_view local_path = {};

    /// A work unit knows the source and custodian, and the content goes beside these.
    auto members() {
        return std::tie(item.id, item.parent, item.locator, item.path, item.type, item.size,
                        item.outcome.status, item.outcome.reason, around, name_is_made_up, charset,
                        declared_type, is_recovered, progress, is_part);
    }
};

}  // namespace windrow::extract
