#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/content.h"
#include "model/item.h"
#include "model/sink.h"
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
    FileTimes times = {};
    /// What its parent says of it.
    std::vector<FieldValue> values = {};
    /// What is done of it already. For a part, its number.
    ItemProgress progress = {};
    /// Then the content is the part's document.
    bool is_part = false;
    /// Then it is a row of a load file, and the content is a packed ProducedDocument.
    bool is_produced = false;
    /// Nothing if it has no bytes to parse. Its outcome says why.
    std::optional<Content> content = {};
    /// Of a top-level file: where a parser finds it, with the other volumes of its set beside it.
    std::string_view local_path = {};

    /// A work unit knows the source, and the content goes beside these.
    void tagged_fields(auto&& field) {
        field(1, item.id.value);
        field(2, item.parent.value);
        field(3, item.locator);
        field(4, item.path);
        field(5, item.type);
        field(6, item.size);
        field(7, item.outcome.status);
        field(8, item.outcome.reason);
        field(9, around.depth);
        field(10, around.family.value);
        field(11, around.is_in_message);
        field(12, around.allowance);
        field(13, name_is_made_up);
        field(14, charset);
        field(15, declared_type);
        field(16, is_recovered);
        field(17, progress.children);
        field(18, progress.parts);
        field(19, progress.hashing);
        field(20, is_part);
        field(21, progress.restart.offset);
        field(22, progress.restart.part);
        field(23, progress.restart.first_line);
        field(24, times.modified);
        field(25, times.created);
        field(26, times.accessed);
        field(27, values);
        field(30, is_produced);
        field(31, item.custodian);
    }
};

}  // namespace windrow::extract
