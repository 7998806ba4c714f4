#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "index/format/manifest.h"
#include "index/postings/position_file.h"
#include "index/postings/posting_list.h"

namespace windrow::index {

/// One segment's inverted index: its Xapian database, and the files of positions if it has them. It must
/// outlive its cursors. Any number of threads may use it.
class SegmentPostings {
  public:
    /// The record must outlive this object.
    SegmentPostings(Folder index, const SegmentRecord& record, uint32_t rows);

    /// An unknown term has an empty list.
    PostingList postings_of(std::string_view term) const { return {*postlist_, rows_, term}; }
    bool has_term_starting(std::string_view prefix) const;
    /// The values of a date or number field, in row order.
    void for_each_value(uint8_t slot, const std::function<void(uint32_t row, double value)>& take) const;

  private:
    friend class PositionReader;

    FileRef locate_in_database(std::string_view name) const;
    const PositionFile& position_file(std::string_view term) const;
    const glass::StoredTable& position_table() const;

    Folder index_;
    const SegmentRecord& record_;
    uint32_t rows_;
    std::optional<glass::StoredTable> postlist_;
    uint64_t positions_root_ = 0;

    mutable std::mutex mutex_;
    mutable std::optional<glass::StoredTable> position_table_;
    mutable std::vector<std::unique_ptr<PositionFile>> position_files_;
};

/// Reads where one term lies in the rows of its list, from whichever place the segment keeps that in.
class PositionReader {
  public:
    PositionReader(const SegmentPostings& segment, std::string_view term);

    /// The positions in the list's current row, valid until the next call. The list must be of that term.
    std::span<const uint32_t> read(const PostingList& list);

  private:
    std::optional<PackedPositions> packed_;
    std::unique_ptr<glass::TableCursor> in_xapian_;
    std::vector<uint32_t> positions_;
};

}  // namespace windrow::index
