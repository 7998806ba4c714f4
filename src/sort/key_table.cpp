#include "sort/key_table.h"

#include <random>

namespace windrow {

const uint64_t HashedKey::seed = [] {
    std::random_device source;
    return uint64_t{source()} << 32 | source();
}();

void KeyTable::reset(size_t expected_keys) {
    set_capacity(std::bit_ceil(std::max<size_t>(2 * expected_keys, 64)));
    std::fill(slots_.begin(), slots_.end(), Slot{});
    bytes_.resize(0);
    starts_.resize(1);
}

void KeyTable::set_capacity(size_t slots) {
    slots_.resize(slots);
    mask_ = static_cast<uint32_t>(slots - 1);
    shift_ = 32 - std::countr_zero(slots);
}

void KeyTable::grow() {
    HugeArray<Slot> old;
    std::swap(old, slots_);
    set_capacity(2 * old.size());
    slots_.populate();
    for (const Slot& slot : old) {
        if (slot.check == 0) continue;
        uint32_t at = slot.check >> shift_;
        while (slots_[at].check != 0) at = (at + 1) & mask_;
        slots_[at] = slot;
    }
}

}  // namespace windrow
