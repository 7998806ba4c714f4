#include "index/sort/key_table.h"

#include <algorithm>
#include <random>

#include "base/checksum.h"

namespace windrow::index {

const ShortKey ShortKey::seed = [] {
    std::random_device source;
    const auto draw = [&] { return uint64_t{source()} << 32 | source(); };
    return ShortKey{draw(), draw()};
}();

uint64_t HashedKey::hash_long(std::string_view bytes) {
    return hash64(bytes, ShortKey::seed.low);
}

uint32_t KeyTable::insert(uint32_t at, const HashedKey& key) {
    ShortKey stored = key.short_;
    if (stored.stands_in()) {
        stored.high |= long_keys_.size();
        char* out = write_varint(long_keys_.room_for(max_varint_size + key.long_size_ + 16), key.long_size_);
        long_keys_.resize(std::copy_n(key.long_bytes_, key.long_size_, out) - long_keys_.data());
    }
    key_bytes_ += stored.stands_in() ? key.long_size_ : stored.bytes().size();
    entries_.push_back({stored, {}});
    slots_[at] = key.hash_ << bits_ | size();
    if (size() > mask_ / 8 * 3) grow();
    return size() - 1;
}

void KeyTable::grow() {
    constexpr uint32_t lookahead = 32;
    slots_.resize(size_t{1} << ++bits_);
    slots_.populate();
    std::fill(slots_.begin(), slots_.end(), 0);
    mask_ = static_cast<uint32_t>(slots_.size() - 1);

    const auto hash_of = [&](uint32_t number) {
        const ShortKey& key = entries_[number].key;
        return ShortKey{key.low, key.stands_in() ? ShortKey::stands_in_bit : key.high}.hash();
    };
    // In this order the common keys, which came early, keep their homes.
    for (uint32_t number = 0; number < size(); ++number) {
        if (number + lookahead < size()) fetch_soon(&slots_[home(hash_of(number + lookahead))]);
        const uint32_t hash = hash_of(number);
        uint32_t at = home(hash);
        while (slots_[at] != 0) at = (at + 1) & mask_;
        slots_[at] = hash << bits_ | (number + 1);
    }
}

}  // namespace windrow::index
