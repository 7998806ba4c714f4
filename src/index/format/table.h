#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_source.h"
#include "base/bytes.h"
#include "base/file_writer.h"
#include "base/huge_array.h"
#include "base/padded.h"
#include "index/format/manifest.h"
#include "index/sort/stream.h"

// A shard of a sorted table: (key, posting) entries, front-coded in compressed blocks, and each block's
// first key. A key may have any number of entries. A block has three columns, which compress better apart:
// the entries' small counts, the rests of their keys, and their weights and payloads.
namespace windrow::index {

class ShardWriter {
  public:
    /// `has_text` is Schema::text, which decides how the blocks of the address table are best compressed.
    explicit ShardWriter(const std::string& path, bool has_text = true) : file_(path), has_text_(has_text) {}

    /// In key order, and within a key in row order.
    void add(PaddedView key, const Posting& posting);
    void add(std::string_view key, const Posting& posting) { add(PaddedBuffer().assign(key), posting); }
    /// Under the same key as the one before.
    void add(const Posting& posting) { add_entry(last_key_, last_key_.size(), posting); }
    /// Syncs the file and returns its checksum.
    uint64_t finish();
    uint64_t file_size() const { return file_.size(); }

  private:
    void add_entry(PaddedView key, size_t shared, const Posting& posting);
    void write_block();

    FileWriter file_;
    bool has_text_;
    HugeArray<char> counts_;
    HugeArray<char> keys_;
    HugeArray<char> values_;
    PaddedBuffer last_key_bytes_;
    PaddedView last_key_ = last_key_bytes_.assign(std::string_view());
    Posting last_;
    size_t full_size_ = 0;
    std::vector<uint64_t> block_starts_;
};

class Shard {
  public:
    explicit Shard(FileRef file);

    size_t blocks() const { return blocks_; }
    /// The first block that can hold `key` or a later one.
    size_t find_block(std::string_view key) const;
    Bytes first_key(size_t block) const;

  private:
    friend class ShardCursor;

    using Columns = std::array<std::string, 3>;

    /// An entry, and what follows it in its block.
    struct Place {
        size_t next_block = 0;
        std::shared_ptr<const Columns> block;
        ByteReader counts{{}};
        ByteReader keys{{}};
        ByteReader values{{}};
        std::string key;
        Posting posting;
    };

    uint64_t block_start(size_t block) const;
    /// Asks for the first keys that the next `steps` of a binary search between two blocks may compare.
    void prefetch_keys(size_t low, size_t high, unsigned steps) const;
    /// Reads the varint at `offset`, and moves `offset` past it.
    uint64_t read_size(uint64_t& offset) const;
    /// The last block read is cached.
    std::shared_ptr<const Columns> read_block(size_t block) const;

    ByteSource source_;
    size_t blocks_ = 0;
    /// Where the list of the blocks' offsets starts.
    uint64_t block_list_ = 0;
    mutable std::shared_ptr<const Columns> cached_;
    mutable size_t cached_number_ = SIZE_MAX;
    /// The first entry from `last_sought_` on, so that look-ups in key order read each block once.
    mutable Place last_found_;
    mutable std::string last_sought_;
};

/// Steps through the entries of a shard that lie in a range.
class ShardCursor {
  public:
    ShardCursor(const Shard& shard, KeyRange range);

    bool next();
    const std::string& key() const { return at_.key; }
    const Posting& posting() const { return at_.posting; }

  private:
    bool seek();
    bool step();

    const Shard* shard_;
    KeyRange range_;
    Shard::Place at_;
    bool has_started_ = false;
};

/// A sorted table outside the segments, whose shards open when first needed. It belongs to one thread.
class ShardedTable {
  public:
    ShardedTable(Folder index, std::vector<ShardRecord> records)
        : index_(std::move(index)), records_(std::move(records)), shards_(records_.size()) {}

    void for_each(const KeyRange& range,
                  const std::function<void(std::string_view key, const Posting&)>& take) const;

  private:
    Folder index_;
    std::vector<ShardRecord> records_;
    mutable std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace windrow::index
