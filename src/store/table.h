#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/file.h"
#include "sort/stream.h"

// A shard of a sorted table: (key, posting) entries, front-coded in compressed blocks, and each block's
// first key. A key may have any number of entries.
namespace windrow {

class ShardWriter {
  public:
    explicit ShardWriter(const std::string& path) : file_(path) {}

    /// In key order, and within a key in row order.
    void add(std::string_view key, const Posting& posting);
    /// Syncs the file and returns its checksum.
    uint64_t finish();
    uint64_t file_size() const { return file_.size(); }

  private:
    void write_block();

    FileWriter file_;
    std::string block_;
    std::string last_key_;
    uint32_t last_row_ = 0;
    std::vector<uint64_t> block_starts_;
};

class Shard {
  public:
    explicit Shard(const std::string& path);

    size_t blocks() const { return blocks_; }
    /// The first block that can hold `key` or a later one.
    size_t find_block(std::string_view key) const;
    std::string_view first_key(size_t block) const;
    /// The last block read is cached.
    std::shared_ptr<const std::string> read_block(size_t block) const;

  private:
    ByteReader stored_block(size_t block) const;

    std::string path_;
    MappedFile file_;
    size_t blocks_ = 0;
    const char* block_starts_ = nullptr;
    mutable std::shared_ptr<const std::string> cached_;
    mutable size_t cached_number_ = SIZE_MAX;
};

/// Steps through the entries of a shard that lie in a range.
class ShardCursor {
  public:
    ShardCursor(const Shard& shard, KeyRange range);

    bool next();
    const std::string& key() const { return key_; }
    const Posting& posting() const { return posting_; }

  private:
    const Shard* shard_;
    KeyRange range_;
    size_t next_block_;
    std::shared_ptr<const std::string> block_;
    ByteReader in_{{}};
    std::string key_;
    Posting posting_;
};

}  // namespace windrow
