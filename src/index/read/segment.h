#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "index/format/catalog.h"
#include "index/format/manifest.h"
#include "index/format/row_set.h"
#include "index/format/table.h"
#include "index/format/text_store.h"

namespace windrow::index {

class SegmentPostings;

/// A run's part of the catalog, and the segment's rows that it holds.
struct CatalogPart {
    std::shared_ptr<const CatalogReader> reader;
    uint32_t first_row = 0;
    uint32_t rows = 0;
};

/// The rows of a segment that hold the text of items in parts, without removed ones.
struct PartRows {
    std::vector<uint32_t> all;
    /// Each item's first.
    std::vector<uint32_t> first;
};

/// One segment, whose files open when first needed. Its rows count from 0; Xapian's docid is one more.
/// Several threads may call the functions that say so, while no thread calls any other.
class Segment {
  public:
    Segment(Folder index, SegmentRecord record);
    Segment(Segment&&) noexcept;
    ~Segment();

    const SegmentRecord& record() const { return *record_; }
    uint32_t rows() const { return run_starts_.back(); }
    const RowSet& removed() const { return removed_; }

    /// For any thread.
    const SegmentPostings& postings() const;
    /// For any thread: the part of the catalog that holds a row.
    CatalogPart catalog_part(uint32_t row) const;
    /// For any thread. A segment of format 2 has no column of a date or number field, so it is made in
    /// memory.
    const std::vector<double>& values_from_xapian(uint8_t slot) const;
    /// For any thread, once it has been called.
    const PartRows& part_rows() const;
    bool has_been_searched() const { return part_rows_ && postings_; }

    /// A row's part of the catalog, and its number there.
    std::pair<const CatalogReader&, uint32_t> catalog(uint32_t row) const;
    /// All of a row's document, or the bytes from `begin` to `end`.
    std::string document(uint32_t row, uint64_t begin = 0, uint64_t end = UINT64_MAX) const;

    /// Adds a key from about every 256 KiB of the sorted tables in a range.
    void sample_keys(const KeyRange& range, std::vector<std::string>& samples) const;

    /// For any thread: lets go of the catalog and text files, of which a large index has more than a process
    /// may map.
    void close_runs() const;
    size_t open_runs() const { return open_runs_; }

  private:
    friend class EntryCursor;

    size_t run_of(uint32_t row) const;
    const std::shared_ptr<const CatalogReader>& open_catalog(size_t run) const;
    TextReader& open_text(size_t run) const;
    const Shard& shard(size_t number) const;

    Folder index_;
    /// On the heap, as the postings point to it.
    std::unique_ptr<const SegmentRecord> record_;
    std::vector<uint32_t> run_starts_;
    RowSet removed_;

    std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
    mutable std::unique_ptr<SegmentPostings> postings_;
    mutable std::optional<PartRows> part_rows_;
    mutable std::map<uint8_t, std::vector<double>> values_;
    mutable std::vector<std::shared_ptr<const CatalogReader>> catalogs_;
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
