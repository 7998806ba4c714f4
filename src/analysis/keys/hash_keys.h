#pragma once

#include <string>
#include <string_view>

#include "analysis/keys/keys.h"
#include "model/item.h"
#include "model/schema.h"

// A compact index stores ids and digests once, in the catalog. Its look-up table has only their first bytes,
// so a row that is found there is a candidate, to be checked against the catalog.
namespace windrow::analysis {

/// The second byte of the key. An item whose fingerprint is its SHA-256 has a key for copies
/// (CullKey::copy) that starts with the same bytes, and no key for the SHA-256 besides.
enum class HashKey : char { id = 'i', md5 = 'm', sha1 = 's', sha256 = 't' };

/// One look-up in a hundred finds a false candidate in a segment of 50 million rows.
constexpr size_t hash_key_bytes = 4;

inline std::string make_key(HashKey kind, std::string_view hash = {}) {
    return (make_key(Space{0xFE}) += static_cast<char>(kind)) += hash.substr(0, hash_key_bytes);
}

/// For an empty id, the start of all such keys.
inline std::string id_key(const Schema& schema, std::string_view id = {}) {
    return schema.is_compact() ? make_key(HashKey::id, id) : make_key(Space::id, id);
}

/// Calls `take` with each key by which an item's digests are found, but for its key as a copy.
template <class Take>
void for_each_digest_key(const Schema& schema, const Digests& digests, const Hash<16>& fingerprint,
                         Take take) {
    if (!schema.is_compact() || !digests.sha256) return;
    take(make_key(HashKey::md5, digests.md5.bytes()));
    take(make_key(HashKey::sha1, digests.sha1.bytes()));
    if (!digests.sha256.bytes().starts_with(fingerprint.bytes()))
        take(make_key(HashKey::sha256, digests.sha256.bytes()));
}

}  // namespace windrow::analysis
