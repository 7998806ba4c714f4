#pragma once

#include <cstdint>
#include <string>

#include "model/cull_rules.h"
#include "model/item.h"

namespace windrow::analysis {

/// What tells an item's content from that of others.
struct Fingerprint {
    /// Of a message's heading and body, or else of the item's bytes. None if its content is unknown.
    Hash<16> content;
    /// Of an attachment's name. 0 for none.
    uint64_t name = 0;
};

/// What a row's copies and near copies are known by.
struct Likeness {
    Fingerprint fingerprint;
    /// As analysis/similarity/sketch.h makes it, or empty.
    std::string sketch = {};
};

/// Whether an item's digests are of all its bytes. Inside another, trouble may mean that they were cut.
bool has_whole_bytes(const Item& item);
Hash<16> digest_of_bytes(const Item& item);
/// The look-up key of the items with that fingerprint.
std::string copy_key(const Hash<16>& content);

/// What can be told of an item's content from its own row. docs/culling.md has the recipe.
Fingerprint take_fingerprint(const Row& row, const CullRules& rules);

}  // namespace windrow::analysis
