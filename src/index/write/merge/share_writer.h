#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "index/format/manifest.h"
#include "index/format/table.h"
#include "index/postings/database.h"

namespace windrow::index {

/// One of the ranks that together write a segment.
struct Member {
    size_t number;
    size_t team_size;
    /// One counter for each table, shared by the team.
    glass::DatabaseWriter::Reserve reserve;
    /// Called often, with how many more bytes of runs are merged. It may stop the work by throwing.
    std::function<void(uint64_t)> progress;
};

/// What one member wrote.
struct SegmentShare {
    glass::DatabaseShare database;
    std::vector<ShardRecord> shards;
    /// As in SegmentRecord.
    std::vector<std::string> readers = {};
    /// Their paths are empty unless this member has joined those files of the runs.
    StoredFile joined_catalog = {};
    StoredFile joined_text = {};

    auto members() { return std::tie(database, shards, readers, joined_catalog, joined_text); }
};

/// Writes one member's share of a segment's Xapian database, positions and sorted tables.
class ShareWriter {
  public:
    /// `segment` has its name and its runs. This writes the member's share of what Xapian keeps for each row,
    /// which all comes from the runs' catalogs.
    ShareWriter(const std::string& index, const Schema& schema, const SegmentRecord& segment,
                const Member& member);

    /// Terms and other keys come in order. Follow this with a call of `add_posting` for each row.
    void begin_term(PaddedView term, uint64_t rows, uint64_t occurrences) {
        table_for(term).add(term, {});
        database_.begin_term(term, rows, occurrences);
    }

    /// As glass::DatabaseWriter::add_posting requires it.
    void add_posting(const Posting& posting) {
        database_.add_posting(posting.row + 1, posting.weight, posting.payload);
    }

    /// The writer for a key's entries. It starts a new shard when the keys pass into another table.
    ShardWriter& table_for(std::string_view key);

    SegmentShare finish();

  private:
    void close_shard();

    const std::string& index_;
    std::string folder_;
    size_t member_;
    bool has_text_;
    glass::DatabaseWriter database_;
    std::vector<ShardRecord> shards_;
    std::optional<ShardWriter> shard_;
};

/// One member calls this with all the shares, in order. Once it returns, the segment is whole on disk.
SegmentRecord complete_segment(const std::string& index, SegmentRecord record,
                               const std::vector<SegmentShare>& shares);

}  // namespace windrow::index
