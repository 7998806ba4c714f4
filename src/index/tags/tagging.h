#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/tags/tags.h"

// Changing tags and notes. The commands, and any other writer, come through here.
namespace windrow::index {

/// Throws UsageError unless it can name a tag. Returns it without blanks at its ends.
std::string check_tag_name(std::string_view name);

struct TagOrder {
    enum class Action : uint8_t { add, remove, add_note, remove_notes };

    Action action;
    /// The tag's name or the note. Empty for `remove_notes`.
    std::string text = {};
    /// In row order, each once.
    std::vector<RowRef> items = {};
};

struct TagRequest {
    std::vector<TagOrder> orders;
    /// For the record, beside the account of this process.
    std::string name = {};
    std::optional<SampleRecord> sample = {};
    std::optional<SavedSearch> search = {};
};

/// Makes all the orders one change, which is on disk when this returns. For each order it returns the number
/// of items that were not yet as ordered. Adding a tag that has moved or changed confirms it for the item as
/// it is now. The caller should not hold Index::tags, or it is those that decide what needs doing.
std::vector<uint64_t> change_tags(const Index& index, const TagRequest& request);

}  // namespace windrow::index
