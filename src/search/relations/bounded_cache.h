#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

namespace windrow::search {

/// Remembers what was worked out for whole groups of items. It forgets all when it is full, but always has
/// room for several of its largest group, so that no group is worked out again for each of its members.
template <class Key, class Value>
class BoundedCache {
  public:
    const Value* find(const Key& key) const {
        const auto found = values_.find(key);
        return found == values_.end() ? nullptr : &found->second;
    }

    /// Call before the entries of each group.
    void make_room(size_t entries) {
        room_ = std::max(room_, 4 * entries);
        if (values_.size() + entries > room_) values_.clear();
    }

    const Value& put(const Key& key, Value value) { return values_[key] = std::move(value); }

  private:
    std::map<Key, Value> values_;
    size_t room_ = size_t{1} << 20;
};

}  // namespace windrow::search
