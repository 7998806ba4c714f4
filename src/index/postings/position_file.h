#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/byte_source.h"
#include "base/file_writer.h"
#include "base/huge_array.h"
#include "index/postings/btree.h"

// The positions of one range of terms, outside Xapian. They are cut as the terms' posting chunks are, and a
// chunk's positions are found by its place in the B-tree. So the file repeats no term, and a cursor that has
// skipped to a row already knows where that row's positions lie. docs/index-format.md gives the bytes.
namespace windrow::index {

class PositionFileWriter {
  public:
    explicit PositionFileWriter(const std::string& path) : file_(path) {}

    /// Chunks come in the B-tree's order. Three more numbers can be written after `gaps`.
    void add(glass::EntryPlace chunk, std::span<uint32_t> gaps);
    /// `leaf_blocks` has the block number of each leaf. Syncs the file and returns its checksum.
    uint64_t finish(std::span<const uint32_t> leaf_blocks);
    uint64_t file_size() const { return file_.size(); }

  private:
    void end_leaf();

    FileWriter file_;
    /// Of the leaf in hand: its chunks' packed gaps, and their sizes.
    HugeArray<char> packed_;
    std::string sizes_;
    glass::EntryPlace next_{};
    std::string codes_;
    std::vector<uint32_t> leaves_;
    std::vector<uint64_t> leaf_starts_;
};

/// Any number of threads may use it.
class PositionFile {
  public:
    explicit PositionFile(FileRef file);

  private:
    friend class PackedPositions;

    [[noreturn]] void fail() const;
    /// Where the part of the file for a leaf starts.
    uint64_t find_leaf(uint32_t block) const;

    ByteSource source_;
    uint64_t leaves_ = 0;
    uint64_t leaf_list_ = 0;
};

/// Reads the positions of one posting list. It is quickest if the rows rise.
class PackedPositions {
  public:
    explicit PackedPositions(const PositionFile& file) : file_(&file) {}

    /// Gives `count` positions, after the first `skipped` of a chunk.
    void read(uint32_t block, size_t place, uint64_t skipped, uint32_t count,
              std::vector<uint32_t>& positions);

  private:
    void open_chunk(uint32_t block, size_t place);

    const PositionFile* file_;
    uint32_t block_ = UINT32_MAX;
    size_t place_ = 0;
    /// The sizes of the leaf's chunks, of which those up to `place_` have been read.
    Bytes sizes_;
    size_t sizes_read_ = 0;
    uint64_t next_chunk_ = 0;

    /// It has eight bytes more than `chunk_size_`.
    Bytes chunk_;
    uint64_t chunk_size_ = 0;
    /// A group of eight gaps, and the bit at which it starts.
    uint64_t octet_ = 0;
    uint64_t bit_ = 0;
};

}  // namespace windrow::index
