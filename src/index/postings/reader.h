#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "index/postings/table_cursor.h"

// Reads postings, lengths and positions in place. Through Xapian's interface each position list costs a new
// cursor and a system call for each level of the tree, which makes a phrase several times slower.
namespace windrow::index::glass {

class DatabaseReader {
  public:
    explicit DatabaseReader(const std::string& folder);

    bool has_term_starting(std::string_view prefix) const;
    const MappedTable& postings() const { return *postings_; }
    const MappedTable& positions() const;

  private:
    std::string folder_;
    std::optional<MappedTable> postings_;
    uint64_t positions_root_ = 0;
    mutable std::optional<MappedTable> positions_;
};

/// A list's key, to which a docid can be added.
class ListKey {
  public:
    ListKey(std::string_view name, bool is_term);

    std::string_view name() const { return {bytes_.data(), name_size_}; }
    std::string_view with(uint32_t docid);
    /// The docid in a key of this list; 0 for any other key.
    uint32_t docid_in(std::string_view key) const;

  private:
    std::array<char, 264> bytes_;
    size_t name_size_;
    size_t docid_offset_;
};

/// The documents that have a term, in order.
class PostingList {
  public:
    static constexpr uint32_t end = UINT32_MAX;

    PostingList(const DatabaseReader& database, std::string_view term)
        : PostingList(database, {term, true}) {}
    /// All documents, with their lengths for counts.
    static PostingList of_lengths(const DatabaseReader& database);

    /// How many documents it has.
    uint64_t size() const { return size_; }
    uint32_t docid() const { return docid_; }
    /// How often the term occurs there.
    uint32_t count() const { return count_; }

    void next() {
        if (chunk_.done()) return next_chunk();
        docid_ += static_cast<uint32_t>(chunk_.varint()) + 1;
        count_ = static_cast<uint32_t>(chunk_.varint());
    }

    /// Moves on to the first document from `wanted` on, and returns its docid.
    uint32_t skip_to(uint32_t wanted) {
        if (wanted > chunk_last_) skip_chunks(wanted);
        while (docid_ < wanted) next();
        return docid_;
    }

  private:
    PostingList(const DatabaseReader& database, const ListKey& key);

    void read_chunk();
    void next_chunk();
    void skip_chunks(uint32_t wanted);

    TableCursor cursor_;
    ListKey key_;
    uint64_t size_ = 0;
    ByteReader chunk_{{}};
    bool is_last_chunk_ = true;
    uint32_t chunk_last_ = end;
    uint32_t docid_ = end;
    uint32_t count_ = 0;
};

/// Where a term lies in one document after another. It decodes only as far as it is asked.
class PositionList {
  public:
    static constexpr uint32_t end = UINT32_MAX;

    PositionList(const DatabaseReader& database, std::string_view term)
        : cursor_(database.positions()), key_(term, true) {}

    /// Moves to the first position in a document, and returns it.
    uint32_t open(uint32_t docid);
    uint32_t position() const { return position_; }
    uint32_t next();

  private:
    struct Known {
        uint32_t place;
        uint32_t position;
    };

    uint32_t decode(uint64_t range);

    TableCursor cursor_;
    ListKey key_;
    std::string buffer_;
    std::string_view bytes_;
    size_t bit_ = 0;
    uint32_t place_ = 0;
    uint32_t position_ = end;
    /// Later positions that are decoded already, the nearest last.
    std::array<Known, 34> ahead_{};
    size_t waiting_ = 0;
};

}  // namespace windrow::index::glass
