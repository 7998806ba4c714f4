#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace windrow::index {

/// A multimap from 64-bit keys to the numbers 0, 1, 2 and so on, in the order of adding. It takes a million
/// keys several times as fast as std::unordered_multimap, since it allocates no nodes.
class HashChains {
  public:
    explicit HashChains(size_t expected = 0) { reserve(expected); }

    uint32_t size() const { return static_cast<uint32_t>(links_.size()); }

    void reserve(size_t keys) {
        if (keys < firsts_.size()) return;
        firsts_.assign(std::bit_ceil(std::max<size_t>(keys + 1, 16)), none);
        links_.reserve(firsts_.size());
        for (uint32_t number = 0; number < size(); ++number) link(number);
    }

    void add(uint64_t key) {
        reserve(links_.size() + 1);
        links_.push_back({key});
        link(size() - 1);
    }

    /// Gives the numbers that have the key, the latest first.
    template <class Take>
    void for_each(uint64_t key, Take take) const {
        for (uint32_t number = firsts_[slot_of(key)]; number != none; number = links_[number].next) {
            if (links_[number].key == key) take(number);
        }
    }

  private:
    static constexpr uint32_t none = UINT32_MAX;

    struct Link {
        uint64_t key;
        uint32_t next = none;
    };

    size_t slot_of(uint64_t key) const { return (key * 0x9E3779B97F4A7C15 >> 32) & (firsts_.size() - 1); }

    void link(uint32_t number) {
        uint32_t& first = firsts_[slot_of(links_[number].key)];
        links_[number].next = first;
        first = number;
    }

    std::vector<uint32_t> firsts_;
    std::vector<Link> links_;
};

}  // namespace windrow::index
