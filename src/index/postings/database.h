#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/postings/btree.h"
#include "index/postings/docid.h"

// Writes a Xapian glass database from sorted streams. Each writer takes a range of this order:
// value bounds by slot, values by slot, document lengths, terms, document data.
namespace windrow::index::glass {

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

    auto members() {
        return std::tie(postlist, position, docdata, documents, total_length, shortest, longest, highest_wdf);
    }
};

class DatabaseWriter {
  public:
    /// As ReserveBlocks, for the table with this file name.
    using Reserve = std::function<uint64_t(std::string_view table, uint64_t count)>;

    DatabaseWriter(const std::string& folder, const Reserve& reserve, bool is_first);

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

    /// `positions` come from encode_positions or are empty, and copy_slack bytes can be read from their
    /// start.
    void add_posting(uint32_t docid, uint64_t wdf, std::string_view positions) {
        share_.highest_wdf = std::max(share_.highest_wdf, wdf);
        if (!positions.empty()) add_positions(docid, positions);
        add_to_list(docid, wdf);
    }

    void add_document_data(uint32_t docid, std::string_view data);

    DatabaseShare finish();

  private:
    static constexpr size_t chunk_size = 1700;
    /// A chunk's header is written last, just before its postings.
    static constexpr size_t chunk_header_room = 48;

    void begin_list(std::string_view key, bool is_term, uint64_t postings);

    void add_positions(uint32_t docid, std::string_view positions) {
        const std::string_view term(key_.data(), docid_offset_);
        char* out = position_.place_entry(term.size() + sortable_size(docid), positions.size());
        if (out == nullptr) [[unlikely]] {
            return position_.add(key_with_docid(docid), positions);
        }
        copy_with_slack(positions, write_sortable(copy_with_slack(term, out), docid));
    }

    void add_to_list(uint32_t docid, uint64_t wdf) {
        char* out = &chunk_[chunk_end_];
        if (chunk_end_ == chunk_header_room) {
            first_docid_ = docid;
        } else {
            out = write_varint_with_slack(out, docid - last_docid_ - 1);
        }
        chunk_end_ = write_varint(out, wdf) - chunk_.data();
        last_docid_ = docid;
        if (--postings_left_ == 0 || chunk_end_ >= chunk_header_room + chunk_size) write_chunk();
    }

    void write_chunk();
    std::string_view key_with_docid(uint32_t docid);

    TableWriter postlist_;
    TableWriter position_;
    TableWriter docdata_;
    DatabaseShare share_;

    /// The list's own key, and after it what keys with a docid add.
    std::array<char, 256> key_{};
    size_t key_size_ = 0;
    size_t docid_offset_ = 0;
    uint64_t documents_ = 0;
    uint64_t occurrences_ = 0;
    uint64_t postings_left_ = 0;
    bool is_first_chunk_ = false;

    std::array<char, chunk_header_room + chunk_size + 32> chunk_{};
    size_t chunk_end_ = chunk_header_room;
    uint32_t first_docid_ = 0;
    uint32_t last_docid_ = 0;

    std::string value_key_;
    std::string value_chunk_;
};

struct WrittenFile {
    std::string name;
    uint64_t size;
    uint64_t checksum;
};

/// Completes the database from the shares of all writers, in key order. Returns its files.
std::vector<WrittenFile> join_database(const std::string& folder, const std::vector<DatabaseShare>& shares);

}  // namespace windrow::index::glass
