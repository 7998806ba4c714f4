#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"

// An id says where an item lies, so after an update it may stand for another document. A tag is therefore
// put on a mark: a description by which the document can be recognised, also in another place.
namespace windrow::index {

/// It is stored as these bytes. Each hash is 0 for none.
struct Identity {
    ItemId id;
    /// The start of its SHA-256.
    uint64_t bytes = 0;
    /// The start of its fingerprint, which for a message ignores headers such as `Status`. Else as `bytes`.
    uint64_t content = 0;
    /// A hash of what names its family's head within the source: a path, or a message's Message-ID. A record
    /// has only a position, and so no name.
    uint64_t head_name = 0;
    /// Of a member of a family: the start of its head's `content`, and a hash of its path below the head.
    uint32_t head_content = 0;
    uint32_t name = 0;
    /// A hash of its path below the source.
    uint32_t path = 0;
    /// The latest job whose rows the index held.
    uint32_t generation = 0;

    bool operator==(const Identity&) const = default;
};

struct Mark {
    Identity identity;
    /// As the catalog records it.
    std::string_view source;

    bool operator==(const Mark&) const = default;
};

inline uint64_t key_of(const ItemId& id) {
    return load<uint64_t>(id.bytes().data());
}

/// Whether to look up so many keys one by one, and not to read a column of the whole catalog.
bool are_few_look_ups(const Index& index, size_t keys);

/// As Index::find for each id, but quick for millions.
std::vector<std::optional<RowRef>> find_items(const Index& index, std::span<const ItemId> ids);

/// `head_name` and `name` take most of the time, and are left 0 unless they are wanted.
std::vector<Identity> identify(const Index& index, std::span<const RowRef> items, bool with_names = true);

/// Encodes a list of marks.
class MarkWriter {
  public:
    void add(const Mark& mark);
    std::string take() { return std::move(bytes_); }

  private:
    std::string bytes_;
    std::string source_;
};

/// The marks point into `encoded`. Throws DamageError.
template <class Take>
void for_each_mark(std::string_view encoded, Take take) {
    Mark mark;
    for (ByteReader in(encoded); !in.done(); take(mark)) {
        if (const std::string_view source = in.counted(); !source.empty()) mark.source = source;
        mark.identity = in.fixed<Identity>();
    }
}

inline uint64_t count_marks(std::string_view encoded) {
    uint64_t count = 0;
    for_each_mark(encoded, [&](const Mark&) { ++count; });
    return count;
}

}  // namespace windrow::index
