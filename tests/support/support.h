#pragma once

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "base/file.h"

namespace windrow {

/// The same numbers for the same seed, with any standard library.
class Random {
  public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    uint64_t below(uint64_t limit) { return engine_() % limit; }
    uint64_t between(uint64_t low, uint64_t high) { return low + below(high - low + 1); }
    bool one_in(uint64_t odds) { return below(odds) == 0; }
    /// Small numbers far more often than large ones.
    uint64_t skewed_below(uint64_t limit) { return below(1 + below(1 + below(limit))); }

    template <class T>
    const T& pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }

    std::string concatenate(const std::vector<std::string>& choices, size_t count) {
        std::string text;
        while (count-- > 0) text += pick(choices);
        return text;
    }

  private:
    std::mt19937_64 engine_;
};

/// How many seeds a property test tries: twenty times as many in the long tier.
inline uint64_t rounds(uint64_t quick) {
    return std::getenv("WINDROW_LONG_TESTS") == nullptr ? quick : 20 * quick;
}

}  // namespace windrow
