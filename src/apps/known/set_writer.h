#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "extract/identify/known_set.h"

namespace windrow::apps {

/// Deals entries out to a scratch file for each partition, and then sorts those one at a time. So memory is
/// a 256th of what it is given.
class KnownSetWriter {
  public:
    /// Scratch goes in the same folder.
    explicit KnownSetWriter(std::string path);

    /// The bytes of an MD5, SHA-1 or SHA-256.
    void add(std::string_view digest);
    void add(const extract::KnownSet& other);
    /// Repeats included.
    uint64_t added() const { return added_; }

    /// The set appears whole, by a rename. Returns the number of distinct hashes.
    uint64_t finish();

  private:
    struct Partition {
        std::string buffer;
        File file;
        uint64_t written = 0;
    };

    void add(const extract::known::Entry& entry);
    static std::vector<extract::known::Entry> take_sorted(Partition& partition);

    std::string path_;
    std::string folder_;
    std::vector<Partition> partitions_;
    uint64_t digest_sizes_ = 0;
    uint64_t added_ = 0;
};

}  // namespace windrow::apps
