#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "index/tags/marks.h"

// Finds the documents that marks describe, in one commit of an index. docs/review.md states the rules.
namespace windrow::index {

/// How an item differs from the one on which its tag was put, least first.
enum class TagState : uint8_t {
    current,
    /// It has the same bytes, and another id.
    moved,
    /// It has other bytes.
    changed,
};

constexpr std::array<std::string_view, 3> tag_state_names = {"current", "moved", "changed"};

constexpr std::string_view name_of(TagState state) {
    return tag_state_names.at(static_cast<size_t>(state));
}

struct Spot {
    RowRef item;
    TagState state = TagState::current;

    auto operator<=>(const Spot&) const = default;
};

/// A quick test: if it is false, the mark's place does not hold the item.
inline bool may_stand_for(const Mark& mark, const Mark& item) {
    const Identity& a = mark.identity;
    const Identity& b = item.identity;
    return a.bytes == b.bytes || a.content == b.content || key_of(a.id) == key_of(b.id) ||
           (a.head_name != 0 && a.head_name == b.head_name && mark.source == item.source);
}

/// Sorts them, and keeps for each item only the spot that differs least.
void keep_best_spots(std::vector<Spot>& spots);

/// Numbers the places of marks. A place is as a rule one item. It is none if the document has left the index,
/// and several if nothing tells which of them it is. The marks of such twins share their place.
class Whereabouts {
  public:
    static constexpr uint32_t nowhere = 0;

    /// The place of each mark.
    std::vector<uint32_t> find(const Index& index, std::span<const Mark* const> marks);

    uint32_t add(std::span<const Spot> spots);
    uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }
    /// Valid until the next place is added.
    std::span<const Spot> spots(uint32_t place) const {
        return std::span(spots_).subspan(starts_[place], starts_[place + 1] - starts_[place]);
    }

  private:
    std::vector<Spot> spots_;
    std::vector<size_t> starts_ = {0, 0};
};

}  // namespace windrow::index
