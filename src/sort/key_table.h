#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/huge_array.h"

namespace windrow {

/// A key, hashed once for any number of tables.
class HashedKey {
  public:
    /// Requires that `bytes` is not empty, and that eight bytes can be read from its start.
    explicit HashedKey(std::string_view bytes) : bytes_(bytes) {
        const size_t size = bytes.size();
        head_ = load<uint64_t>(bytes.data()) & (~uint64_t{0} >> (64 - 8 * std::min<size_t>(size, 8)));
        // The last eight bytes of a longer key, and the same eight again for a short one: no branch.
        uint64_t tail = load<uint64_t>(bytes.data() + std::max<size_t>(size, 8) - 8) & -uint64_t{size > 8};
        if (size > 16) [[unlikely]] {
            tail = hash64(bytes, seed);
        }
        const __uint128_t product = __uint128_t{head_ ^ seed} * (tail ^ ~seed ^ 0x9E3779B97F4A7C15);
        const uint64_t hash = (static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product));
        check_ = (static_cast<uint32_t>(hash * 0xD6E8FEB86659FD93 >> 32) & ~15U) |
                 static_cast<uint32_t>(std::min<size_t>(size, 15));
    }

  private:
    friend class KeyTable;

    /// Random, so that no document can be made to collide. Nothing stored depends on it.
    static const uint64_t seed;

    std::string_view bytes_;
    uint64_t head_;
    /// The hash's top 28 bits, and the size up to 15.
    uint32_t check_;
};

/// Numbers distinct keys from 0. A key of up to eight bytes is found in one cache line.
class KeyTable {
  public:
    KeyTable() { reset(0); }

    /// Forgets all keys, in time that follows `expected_keys`.
    void reset(size_t expected_keys);

    /// The key's number, which is size() if it is new.
    [[gnu::always_inline]] uint32_t intern(const HashedKey& key) {
        for (uint32_t at = key.check_ >> shift_;; at = (at + 1) & mask_) {
            Slot& slot = slots_[at];
            if (slot.check == key.check_ && slot.head == key.head_ &&
                (key.bytes_.size() <= 8 || is_same(this->key(slot.number), key.bytes_))) {
                return slot.number;
            }
            if (slot.check == 0) return insert(slot, key);
        }
    }

    void prefetch(const HashedKey& key) const { __builtin_prefetch(&slots_[key.check_ >> shift_]); }

    /// Two more steps for a key of over eight bytes, each once the one before has had its time.
    void prefetch_start(const HashedKey& key) const { prefetch(slots_[key.check_ >> shift_].number); }
    void prefetch_bytes(const HashedKey& key) const {
        __builtin_prefetch(bytes_.data() + starts_[slots_[key.check_ >> shift_].number]);
    }

    void prefetch(uint32_t number) const { __builtin_prefetch(&starts_[number]); }

    /// Sixteen more bytes can be read after it. Valid until the next key is added.
    std::string_view key(uint32_t number) const {
        return {&bytes_[starts_[number]], starts_[number + 1] - starts_[number]};
    }

    uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }
    size_t key_bytes() const { return bytes_.size(); }
    size_t slot_memory() const { return slots_.size_bytes(); }

    /// Frees the slots. Only key and size work afterwards.
    void freeze() { slots_ = {}; }

  private:
    struct Slot {
        uint64_t head;
        uint32_t check;
        uint32_t number;
    };

    /// For keys of over eight bytes that agree in the first eight.
    static bool is_same(std::string_view a, std::string_view b) {
        if (a.size() != b.size() || a.size() > 16) return a == b;
        return load<uint64_t>(a.end() - 8) == load<uint64_t>(b.end() - 8);
    }

    uint32_t insert(Slot& slot, const HashedKey& key) {
        const uint32_t number = size();
        slot = {key.head_, key.check_, number};
        char* stored = bytes_.room_for(key.bytes_.size() + 16);
        std::memcpy(stored, &key.head_, 8);
        if (key.bytes_.size() > 8) std::memcpy(stored + 8, key.bytes_.data() + 8, key.bytes_.size() - 8);
        bytes_.resize(bytes_.size() + key.bytes_.size());
        starts_.push_back(static_cast<uint32_t>(bytes_.size()));
        if (number > mask_ / 2) [[unlikely]] {
            grow();
        }
        return number;
    }

    void set_capacity(size_t slots);
    void grow();

    HugeArray<Slot> slots_;
    HugeArray<uint32_t> starts_;
    HugeArray<char> bytes_;
    uint32_t mask_ = 0;
    unsigned shift_ = 0;
};

}  // namespace windrow
