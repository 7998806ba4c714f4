#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index/format/catalog.h"
#include "index/format/manifest.h"
#include "index/format/row_set.h"
#include "index/format/table.h"
#include "index/format/text_store.h"

namespace Xapian {
class Database;
}

namespace windrow::index {

/// One segment, whose files open when first needed. Its rows count from 0; Xapian's docid is one more.
class Segment {
  public:
    Segment(std::string index, SegmentRecord record);
    Segment(Segment&&) noexcept;
    ~Segment();

    const SegmentRecord& record() const { return record_; }
    uint32_t rows() const { return run_starts_.back(); }
    const RowSet& removed() const { return removed_; }

    const Xapian::Database& fulltext() const;

    /// A row's part of the catalog, and its number there.
    std::pair<const CatalogReader&, uint32_t> catalog(uint32_t row) const;
    /// All of a row's document, or the bytes from `begin` to `end`.
    std::string document(uint32_t row, uint64_t begin = 0, uint64_t end = UINT64_MAX) const;

    /// Adds a key from about every 256 KiB of the sorted tables in a range.
    void sample_keys(const KeyRange& range, std::vector<std::string>& samples) const;

    /// Lets go of the catalog and text files, of which a large index has more than a process may map.
    void close_runs() const;
    size_t open_runs() const { return open_runs_; }

  private:
    friend class EntryCursor;

    size_t run_of(uint32_t row) const;
    const Shard& shard(size_t number) const;

    std::string index_;
    SegmentRecord record_;
    std::vector<uint32_t> run_starts_;
    RowSet removed_;

    mutable std::unique_ptr<Xapian::Database> fulltext_;
    mutable std::vector<std::unique_ptr<CatalogReader>> catalogs_;
    mutable std::vector<std::unique_ptr<TextReader>> texts_;
    mutable std::vector<std::unique_ptr<Shard>> shards_;
    mutable size_t open_runs_ = 0;
};

/// Steps through the entries of a segment's sorted tables that lie in a range, removed rows included.
class EntryCursor {
  public:
    EntryCursor(const Segment& segment, KeyRange range);

    bool next();
    const std::string& key() const { return cursor_->key(); }
    const Posting& posting() const { return cursor_->posting(); }

  private:
    const Segment* segment_;
    KeyRange range_;
    size_t next_shard_ = 0;
    std::optional<ShardCursor> cursor_;
};

}  // namespace windrow::index
