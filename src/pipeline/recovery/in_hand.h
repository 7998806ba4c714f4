#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "model/item.h"
#include "model/work_unit.h"

// A rank that dies takes the whole job with it. Any item that a rank had in hand may then be a poison item,
// one that kills whatever process reads it, so the next job retries each of them in isolation.
namespace windrow::pipeline {

struct ItemInHand {
    ItemId id;
    uint64_t children = 0;
    uint64_t parts = 0;
    RestartPoint restart = {};

    auto members() { return std::tie(id, children, parts, restart); }
};

/// A rank's note of the item in hand. It is a mapped file, so it costs no call and outlives the rank.
class InHandNote {
  public:
    InHandNote(const std::string& folder, const std::string& name);
    InHandNote(const InHandNote&) = delete;
    InHandNote& operator=(const InHandNote&) = delete;
    /// A rank that gets here has not died.
    ~InHandNote();

    void set(const ItemId& id, const ItemProgress& progress) {
        *note_ = {id, progress.children, progress.parts, progress.restart};
    }
    void clear() { *note_ = {}; }

  private:
    std::string path_;
    ItemInHand* note_;
};

/// Gathers the notes that dead ranks left into one file. The result is sorted by id, and has the
/// latest note of each item.
std::vector<ItemInHand> gather_items_in_hand(const std::string& folder);

}  // namespace windrow::pipeline
