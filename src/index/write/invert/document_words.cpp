#include "index/write/invert/document_words.h"

#include <algorithm>
#include <bit>

#include "base/simd.h"

namespace windrow::index {

/// The arrays by value, so that a loop can keep them in registers.
struct DocumentWords::Table {
    /// A third of all words are new to their document, so no branch asks whether one is.
    [[gnu::always_inline]] uint32_t intern(const ShortKey& term) {
        terms[size] = term;
        for (uint32_t at = term.hash(seed) & mask;; at = (at + 1) & mask) {
            const uint32_t held = slots[at];
            const uint32_t is_new = held == no_term ? 1 : 0;
            const uint32_t number = held | (size & -is_new);
            if (terms[number] == term) [[likely]] {
                size += is_new;
                return slots[at] = number;
            }
        }
    }

    WINDROW_FOR_EACH_CPU size_t add_plain_runs(const char* text, std::string_view prefix,
                                               std::span<const uint32_t> edges, uint32_t* words) {
        constexpr uint64_t each_byte = 0x0101010101010101;
        uint64_t prefix_bytes = 0;
        std::copy(prefix.begin(), prefix.end(), reinterpret_cast<char*>(&prefix_bytes));
        const uint64_t after_prefix = ~ShortKey::cut(UINT64_MAX, 0, prefix.size()).low;
        text -= prefix.size();
        Table table = *this;
        size_t count = 0;
        for (; 2 * count < edges.size(); ++count) {
            const uint32_t begin = edges[2 * count];
            const size_t term_size = edges[2 * count + 1] - begin + prefix.size();
            if (term_size > ShortKey::longest) break;
            // Setting this bit lowers a capital and leaves a digit as it is.
            const uint64_t low = load<uint64_t>(text + begin) | each_byte * 0x20;
            const uint64_t high = load<uint64_t>(text + begin + 8) | each_byte * 0x20;
            const ShortKey term = ShortKey::cut((low & after_prefix) | prefix_bytes, high, term_size);
            if (((term.low | term.high) & each_byte * 0x80) != 0) break;
            words[count] = table.intern(term);
        }
        size = table.size;
        return count;
    }

    ShortKey seed;
    ShortKey* terms;
    uint32_t* slots;
    uint32_t mask;
    uint32_t size;
};

void DocumentWords::reset(size_t document_size) {
    words_.resize(0);
    terms_.resize(0);
    terms_.push_back({});
    set_capacity(std::bit_ceil(std::clamp<size_t>(document_size / 2, 256, 16384)));
}

void DocumentWords::set_capacity(size_t slots) {
    slots_.resize(slots);
    std::ranges::fill(slots_, no_term);
    for (uint32_t number = 1; number < terms_.size(); ++number) {
        size_t at = terms_[number].hash() & (slots - 1);
        while (slots_[at] != no_term) at = (at + 1) & (slots - 1);
        slots_[at] = number;
    }
}

DocumentWords::Table DocumentWords::open_table(size_t more_words) {
    // Sparse, since each collision is a branch that was not foreseen. A huge table has other costs.
    const size_t sparseness = terms_.size() < (size_t{1} << 15) ? 8 : 2;
    if (const size_t needed = sparseness * terms_.size() + 2 * more_words; needed > slots_.size())
        set_capacity(std::bit_ceil(needed));
    terms_.room_for(more_words + 1);
    return {ShortKey::seed, terms_.data(), slots_.data(), static_cast<uint32_t>(slots_.size() - 1),
            static_cast<uint32_t>(terms_.size())};
}

void DocumentWords::add(const ShortKey& term) {
    Table table = open_table(1);
    words_.push_back(table.intern(term));
    terms_.resize(table.size);
}

std::span<const uint32_t> DocumentWords::add_plain_runs(std::string_view text, size_t slack,
                                                        std::string_view prefix,
                                                        std::span<const uint32_t> edges) {
    std::span<const uint32_t> readable = edges;
    while (!readable.empty() && readable[readable.size() - 2] + sizeof(ShortKey) > text.size() + slack)
        readable = readable.first(readable.size() - 2);
    const size_t most = readable.size() / 2;
    Table table = open_table(most);
    const size_t count = table.add_plain_runs(text.data(), prefix, readable, words_.room_for(most));
    words_.resize(words_.size() + count);
    terms_.resize(table.size);
    return edges.subspan(2 * count);
}

}  // namespace windrow::index
