#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/tags/hash_chains.h"
#include "index/tags/tag_log.h"
#include "index/tags/whereabouts.h"

namespace windrow::index {

/// A tag, or the text of a note.
struct Label {
    bool is_note = false;
    /// A tag is spelled as it was when first used.
    std::string_view text;
    /// What tells it from others of its kind: a tag's name in folded case, or a note as it is.
    std::string key;
};

/// What one change did to one mark.
struct TagEvent {
    const Label& label;
    const Mark& mark;
    const TagChange& change;
    /// The change's place in the log, from 1.
    uint64_t number;
    const TagEdit& edit;
    /// Whether it added the label, and no later change has removed it from the mark or added it again.
    bool is_in_force;
    /// Where the mark's document is now.
    std::span<const Spot> spots;

    TagState state_at(const Spot& spot) const { return std::max(spot.state, edit.inherited); }
};

struct TagCounts {
    /// Those that have changed or moved are among them.
    uint64_t items = 0;
    uint64_t changed = 0;
    uint64_t moved = 0;
    /// The documents that had it when they left the index.
    uint64_t missing = 0;
};

/// The tags and notes of one commit's items, as of one moment. Get it from Index::tags: while anyone holds
/// it, that returns the same unchanged, so all clauses of a request agree. It works out only what it is
/// asked, and caches that, so only one thread at a time may use it.
class Tags {
  public:
    using Take = std::function<void(const TagEvent&)>;

    const TagLog& log() const { return log_; }

    /// All that were ever used, sorted by key. Their items are not worked out yet.
    std::vector<const Label*> labels(bool are_notes) const;
    /// Null if it was never used.
    const Label* find(std::string_view text, bool is_note = false) const;

    /// The additions that are in force. `take` must not call this object.
    void for_each_in_force(std::span<const Label* const> labels, const Take& take) const;
    /// The items that have the label, in row order. None for null.
    std::vector<Spot> items_with(const Label* label) const;
    TagCounts count(const Label& label) const;
    /// Works out the items of many labels at once, which is quicker than one by one.
    void prepare(std::span<const Label* const> labels) const;

    /// All that was done to an item, oldest first, with the item's state. `take` must not call this object.
    void for_each_event(RowRef item, const std::function<void(const TagEvent&, TagState)>& take) const;

    struct Held {
        const Label* label;
        TagState state;
        /// The one that added it.
        const TagChange* change;
    };

    /// An item's tags by name, or its notes by age.
    std::vector<Held> held_by(RowRef item, bool are_notes) const;

  private:
    friend class Index;

    static constexpr uint32_t none = UINT32_MAX;

    struct Step {
        const TagEdit* edit;
        /// Its place in the log, from 0.
        uint32_t change;
    };

    struct Ledger : Label {
        /// Those that have no events yet.
        std::vector<Step> pending = {};
        std::vector<uint32_t> events = {};
    };

    struct Event {
        const Ledger* ledger;
        Step step;
        uint32_t mark;
        /// The mark's event before this, of any label.
        uint32_t previous;
        bool is_in_force;
    };

    struct KnownMark {
        Mark mark;
        uint32_t last_event = none;
        uint32_t place = none;
    };

    /// Returns false if the log is no longer the one that was read, as after a restore from a backup.
    bool catch_up(const Index& index);
    void add_changes(size_t first);
    const Tags& narrowed_to(RowRef item) const;
    Ledger& ledger_of(const Label& label) const { return ledgers_.at({label.is_note, label.key}); }
    void apply(Ledger& ledger) const;
    uint32_t number_of(const Mark& mark) const;
    void locate(std::vector<uint32_t> marks) const;
    void locate_all() const;
    TagEvent describe(const Event& event) const;

    const Index* index_ = nullptr;
    TagLog log_;
    size_t log_size_ = 0;
    /// If given, only the marks that could stand for this item are worked out.
    std::optional<Identity> focus_;
    std::string source_of_focus_;
    /// With a focus on each item that has been asked for, until there are many.
    mutable std::map<RowRef, std::unique_ptr<Tags>> narrowed_;

    mutable std::map<std::pair<bool, std::string>, Ledger> ledgers_;
    mutable std::deque<Event> events_;
    mutable std::deque<KnownMark> marks_;
    mutable HashChains marks_by_id_;
    mutable Whereabouts whereabouts_;

    // From items back to marks. Only locate_all fills these.
    mutable bool is_all_applied_ = false;
    mutable HashChains marks_by_place_;
    mutable HashChains spots_by_item_;
    /// For each entry of `spots_by_item_`.
    mutable std::vector<std::pair<uint32_t, TagState>> places_of_spots_;
    mutable uint32_t places_listed_ = 0;
};

/// What is equal for all spellings of one tag.
std::string tag_key(std::string_view name);

}  // namespace windrow::index
