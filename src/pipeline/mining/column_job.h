#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "index/read/column_values.h"
#include "pipeline/phases/rank.h"

// What the phases that add fields to an index share. The ranks take items in the order of the stored text,
// and then sort the values into the order of the ids.
namespace windrow::pipeline {

/// Collective: gives each item to `take` on one rank, in tasks of about so many words. Returns false on all
/// ranks if any was stopped. `prepare` first sees all the items of a task.
bool share_items(const Rank& rank, const index::Index& index, uint64_t words_in_task,
                 const std::function<void(RowRef)>& take,
                 const std::function<void(std::span<const RowRef>)>& prepare = {});

/// Writes some side columns anew, in memory that does not grow with the index.
class ColumnSorter {
  public:
    ColumnSorter(const Rank& rank, const index::Index& index, std::vector<index::SideColumnRecord> columns);

    /// At most once for a column and item, on any rank.
    void add(size_t column, RowRef item, const index::ColumnValues& values);

    /// Collective: puts the columns into the job's next commit. `is_complete` says that no item was passed
    /// over.
    void finish(bool is_complete);

  private:
    /// Entries are dealt into buckets by their ids' first bytes.
    static constexpr size_t buckets = 256;

    struct Entry {
        ItemId id;
        uint64_t column = 0;
        std::string bytes;

        auto members() { return std::tie(id, column, bytes); }
    };

    /// Where some entries of a bucket lie in a rank's file.
    struct Piece {
        uint64_t rank = 0;
        uint64_t bucket = 0;
        uint64_t offset = 0;
        uint64_t size = 0;

        auto members() { return std::tie(rank, bucket, offset, size); }
    };

    std::string path_of(uint64_t rank) const;
    void spill();
    std::vector<Entry> read_bucket(std::span<const Piece> pieces, uint64_t bucket) const;

    const Rank& rank_;
    const index::Index& index_;
    std::vector<index::SideColumnRecord> columns_;
    std::vector<std::string> held_ = std::vector<std::string>(buckets);
    uint64_t bytes_held_ = 0;
    File file_;
    uint64_t file_size_ = 0;
    std::vector<Piece> pieces_;
};

index::SideColumnRecord column_for(const ColumnField& field);

}  // namespace windrow::pipeline
