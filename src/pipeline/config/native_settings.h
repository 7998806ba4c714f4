#pragma once

#include <string>
#include <tuple>

namespace windrow::pipeline {

struct NativeSettings {
    bool enabled = false;
    /// A canonical folder or URL. Empty is where the index has them already, or else in it.
    std::string store;
    /// The user vouches that no other copy of the index needs what `reindex` would delete from the store.
    bool purges_store = false;

    bool are_wanted() const { return enabled || !store.empty(); }

    auto members() { return std::tie(enabled, store, purges_store); }
};

}  // namespace windrow::pipeline
