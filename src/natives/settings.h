#pragma once

#include <string>
#include <tuple>

namespace windrow {

struct NativeSettings {
    bool enabled = false;
    /// A canonical folder or URL. Empty is where the index has them already, or else in it.
    std::string store;

    bool are_wanted() const { return enabled || !store.empty(); }

    auto members() { return std::tie(enabled, store); }
};

}  // namespace windrow
