#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/postings/btree.h"
#include "index/postings/list_key.h"
#include "index/postings/position_file.h"
#include "index/postings/position_gaps.h"

// Writes a Xapian glass database from sorted streams. Each writer takes a range of this order:
// value bounds by slot, values by slot, document lengths, terms. It also takes a range of the document data.
namespace windrow::index::glass {

constexpr std::string_view postlist_file = "postlist.glass";
constexpr std::string_view position_file = "position.glass";
constexpr std::string_view docdata_file = "docdata.glass";
constexpr std::string_view version_file = "iamglass";
constexpr std::string_view version_magic = "\x0F\x0DXapian Glass\x04\x6E";

struct WrittenFile {
    std::string name;
    uint64_t size = 0;
    uint64_t checksum = 0;

    auto members() { return std::tie(name, size, checksum); }
};

/// What one writer added to a database.
struct DatabaseShare {
    TableShare postlist;
    TableShare position;
    TableShare docdata;
    uint64_t documents = 0;
    uint64_t total_length = 0;
    /// The shortest length above zero.
    uint64_t shortest = UINT64_MAX;
    uint64_t longest = 0;
    uint64_t highest_wdf = 0;
    /// Its own file of positions and the first term there, if it has written one.
    WrittenFile positions;
    std::string first_term_with_positions;

    auto members() {
        return std::tie(postlist, position, docdata, documents, total_length, shortest, longest, highest_wdf,
                        positions, first_term_with_positions);
    }
};

class DatabaseWriter {
  public:
    /// As ReserveBlocks, for the table with this file name.
    using Reserve = std::function<uint64_t(std::string_view table, uint64_t count)>;

    /// The writers count from 0. Unless it `keeps_positions`, the database has none, and each writer puts its
    /// own into a file beside it.
    DatabaseWriter(std::string folder, const Reserve& reserve, size_t writer, bool keeps_positions);

    /// Slots are below 128.
    void add_value_bounds(uint8_t slot, uint64_t documents, std::string_view lowest,
                          std::string_view highest);
    /// Values are not empty. Follow a slot's last one with end_values.
    void add_value(uint8_t slot, uint32_t docid, std::string_view value);
    void end_values();

    /// Followed by add_length for each of docids 1 to `documents`.
    void begin_lengths(uint64_t documents);
    void add_length(uint32_t docid, uint64_t length);

    /// Followed by add_posting for each of its documents. A term has 1 to 245 bytes and no NUL.
    void begin_term(std::string_view term, uint64_t documents, uint64_t occurrences);

    /// `gaps` come from encode_gaps or are empty, and copy_slack bytes can be read from their start.
    void add_posting(uint32_t docid, uint64_t wdf, std::string_view gaps) {
        share_.highest_wdf = std::max(share_.highest_wdf, wdf);
        gaps_.extend(copy_with_slack(gaps, gaps_.room_for(gaps.size() + gaps_slack)) - gaps_.end());
        if (position_ && !gaps.empty()) add_position_list(docid);
        add_to_list(docid, wdf);
    }

    void add_document_data(uint32_t docid, std::string_view data);

    DatabaseShare finish();

  private:
    /// Xapian's own chunks are eight times as large. These fill the leaves better, and a skip decodes less.
    static constexpr size_t chunk_size = 256;
    /// So that reading one row's positions never takes many of other rows.
    static constexpr size_t most_gap_bytes = size_t{16} << 10;
    /// A chunk's header is written last, just before its postings.
    static constexpr size_t chunk_header_room = 48;

    void begin_list(std::string_view key, bool is_term, uint64_t postings);

    void add_position_list(uint32_t docid);

    void add_to_list(uint32_t docid, uint64_t wdf) {
        char* out = &chunk_[chunk_end_];
        if (chunk_end_ == chunk_header_room) {
            first_docid_ = docid;
        } else {
            out = write_varint_with_slack(out, docid - last_docid_ - 1);
        }
        chunk_end_ = write_varint(out, wdf) - chunk_.data();
        last_docid_ = docid;
        if (--postings_left_ == 0 || chunk_end_ >= chunk_header_room + chunk_size ||
            gaps_.size() >= most_gap_bytes)
            write_chunk();
    }

    void write_chunk();
    std::span<uint32_t> take_gaps();

    std::string folder_;
    TableWriter postlist_;
    std::optional<TableWriter> position_;
    std::optional<PositionFileWriter> position_file_;
    TableWriter docdata_;
    DatabaseShare share_;

    ListKey key_;
    uint64_t documents_ = 0;
    uint64_t occurrences_ = 0;
    uint64_t postings_left_ = 0;
    bool is_first_chunk_ = false;

    std::array<char, chunk_header_room + chunk_size + 32> chunk_{};
    size_t chunk_end_ = chunk_header_room;
    uint32_t first_docid_ = 0;
    uint32_t last_docid_ = 0;

    /// Of the postings whose positions are not written yet.
    HugeArray<char> gaps_;
    HugeArray<uint32_t> decoded_gaps_;
    HugeArray<char> position_list_;

    std::string value_key_;
    std::string value_chunk_;
};

/// Completes the database from the shares of all writers, in key order. Returns its files.
std::vector<WrittenFile> join_database(const std::string& folder, const std::vector<DatabaseShare>& shares);

}  // namespace windrow::index::glass
