#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"
#include "model/item.h"

// A set of known files. docs/culling.md describes its bytes.
namespace windrow::extract {

namespace known {

/// Stands for a digest of any kind. Its bytes are evenly spread, whatever the lists hold.
using Entry = Hash<16>;
Entry entry_for(std::string_view digest);

/// An entry's first byte is its partition, and its first two its bucket. The next two are its tag.
constexpr size_t partitions = 256;
constexpr size_t buckets = partitions * 256;
constexpr size_t tag_size = 2;
constexpr size_t rest_size = 12;

constexpr size_t bucket_of(const Entry& entry) {
    return entry.value[0] * 256 + entry.value[1];
}

constexpr std::string_view magic = "WINDROW-KNOWN-1\n";

struct Footer {
    /// The entries before each bucket, and then all.
    std::array<uint64_t, buckets + 1> starts;
    /// A bit for each size of digest among the entries: 16, 20 or 32.
    uint64_t digest_sizes;
    uint64_t checksum;

    uint64_t compute_checksum() const;
};

}  // namespace known

/// It is mapped, so the ranks of a node share its pages. A look-up that fails nearly always reads only the
/// tags, a seventh of the file.
class KnownSet {
  public:
    /// Throws a message for the user if the file is not a whole set.
    explicit KnownSet(const std::string& path);

    bool contains(const Digests& digests) const;

    uint64_t size() const { return footer_.starts.back(); }
    uint64_t digest_sizes() const { return footer_.digest_sizes; }
    void for_each_entry(const std::function<void(const known::Entry&)>& take) const;

  private:
    struct Bucket {
        const char* tags;
        const char* rests;
        uint64_t size;
    };

    Bucket bucket(size_t number) const;
    bool contains(std::string_view digest) const;

    MappedFile file_;
    known::Footer footer_;
};

/// Null for an empty path.
std::unique_ptr<const KnownSet> open_known_set(const std::string& path);

}  // namespace windrow::extract
