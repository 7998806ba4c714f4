#pragma once

#include <cstdint>
#include <string_view>

#include "base/huge_array.h"
#include "base/simd.h"
#include "index/sort/short_key.h"

namespace windrow::index {

/// A key as a table looks for it. A long one's bytes must outlive this.
class HashedKey {
  public:
    HashedKey() = default;
    explicit HashedKey(const ShortKey& key) : short_(key), hash_(key.hash()) {}
    /// Requires that `bytes` is not empty, and that sixteen bytes can be read from its start.
    explicit HashedKey(std::string_view bytes)
        : HashedKey(bytes.size() <= ShortKey::longest ? ShortKey::of(bytes)
                                                      : ShortKey{hash_long(bytes), ShortKey::stands_in_bit}) {
        long_bytes_ = bytes.data();
        long_size_ = bytes.size();
    }

  private:
    friend class KeyTable;

    static uint64_t hash_long(std::string_view bytes);

    /// For a long key, it stands in with a hash of the bytes.
    ShortKey short_;
    uint32_t hash_;
    const char* long_bytes_;
    size_t long_size_;
};

/// Numbers distinct keys from 0, and keeps the totals of their postings beside them.
class KeyTable {
  public:
    struct Totals {
        uint32_t weight;
        uint32_t last_row;
        uint32_t postings;
        uint32_t bytes;
    };

    KeyTable() { grow(); }

    /// The key's number, which is size() if it is new.
    [[gnu::always_inline]] uint32_t intern(const HashedKey& key) {
        const uint32_t check = key.hash_ << bits_;
        for (uint32_t at = home(key.hash_);; at = (at + 1) & mask_) {
            const uint32_t slot = slots_[at];
            if (slot == 0) return insert(at, key);
            const uint32_t number = (slot ^ check) - 1;
            if (number < mask_ && holds(entries_[number].key, key)) return number;
        }
    }

    // Steps towards intern, each once the one before has had its time. The last is for long keys.
    void prefetch_slot(const HashedKey& key) const { fetch_soon(&slots_[home(key.hash_)]); }
    void prefetch_entry(const HashedKey& key) const { prefetch((slots_[home(key.hash_)] - 1) & mask_); }

    void prefetch_bytes(const HashedKey& key) const {
        const uint32_t number = (slots_[home(key.hash_)] - 1) & mask_;
        if (key.short_.stands_in() && number < size())
            fetch_soon(long_keys_.data() + static_cast<uint32_t>(entries_[number].key.high));
    }

    void prefetch(uint32_t number) const { fetch_soon(entries_.data() + number); }

    /// Sixteen more bytes can be read after it. Valid until the next key is added.
    std::string_view key(uint32_t number) const { return bytes_of(entries_[number].key); }
    Totals& totals(uint32_t number) const { return entries_[number].totals; }

    uint32_t size() const { return static_cast<uint32_t>(entries_.size()); }
    size_t key_bytes() const { return key_bytes_; }
    size_t entry_memory() const { return entries_.size_bytes() + long_keys_.size(); }
    size_t slot_memory() const { return slots_.size_bytes(); }

    /// Frees the slots, after which no key can be looked for.
    void freeze() { slots_ = {}; }

  private:
    /// A long key's stand-in holds its hash, and its offset in `long_keys_`.
    struct Entry {
        ShortKey key;
        Totals totals;
    };

    uint32_t home(uint32_t hash) const { return hash >> (32 - bits_); }

    std::string_view bytes_of(const ShortKey& stored) const {
        if (!stored.stands_in()) return stored.bytes();
        const char* in = &long_keys_[static_cast<uint32_t>(stored.high)];
        const size_t size = read_varint(in);
        return {in, size};
    }

    bool holds(const ShortKey& stored, const HashedKey& key) const {
        if (!key.short_.stands_in()) return stored == key.short_;
        return stored.low == key.short_.low &&
               bytes_of(stored) == std::string_view(key.long_bytes_, key.long_size_);
    }

    uint32_t insert(uint32_t at, const HashedKey& key);
    void grow();

    /// Zero, or the low bits of a key's hash above its number plus one.
    HugeArray<uint32_t> slots_;
    HugeArray<Entry> entries_;
    HugeArray<char> long_keys_;
    size_t key_bytes_ = 0;
    unsigned bits_ = 8;
    uint32_t mask_ = 0;
};

}  // namespace windrow::index
