#pragma once

#include <string>
#include <string_view>

#include "analysis/entities/entities.h"
#include "analysis/keys/keys.h"

namespace windrow::analysis {

/// The second byte of the look-up keys that culling adds.
enum class CullKey : char {
    copy = 'c',    ///< + the start of a fingerprint.
    entity = 'e',  ///< + an EntityKind and the entity's key.
    band = 'n',    ///< + a band's number and its bytes of a sketch.
    ssdeep = 'z',  ///< + a block size and a piece of an ssdeep hash.
};

inline std::string make_key(CullKey kind, std::string_view rest = {}) {
    return (make_key(Space{0xFE}) += static_cast<char>(kind)) += rest;
}

inline std::string make_key(EntityKind kind, std::string_view key) {
    return (make_key(CullKey::entity) += static_cast<char>(kind)) += key;
}

}  // namespace windrow::analysis
