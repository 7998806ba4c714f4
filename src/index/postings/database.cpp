#include "index/postings/database.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <random>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "index/postings/glass_positions.h"

namespace windrow::index::glass {
namespace {

using namespace std::string_literals;

constexpr size_t longest_term = 245;
constexpr uint64_t revision = 1;

std::string sortable(uint32_t docid) {
    std::array<char, 8> bytes{};
    return {bytes.data(), write_sortable(bytes.data(), docid)};
}

/// Xapian would read a larger count modulo 2^32, and its checker would not notice.
void check_fits(uint64_t count, std::string_view what) {
    if (count >= UINT32_MAX) throw Error(std::string(what) + " is too large for one Xapian database");
}

TableWriter open_table(const std::string& folder, std::string_view name,
                       const DatabaseWriter::Reserve& reserve, bool is_first) {
    return {join_path(folder, name), [=](uint64_t count) { return reserve(name, count); }, is_first};
}

void describe_table(std::string& out, const std::optional<Table>& table) {
    constexpr unsigned absent = 3;
    append_varint(out, table ? table->root : 0);
    append_varint(out, table ? table->root_level * 4U : absent);
    append_varint(out, table ? table->entries : 0);
    append_varint(out, block_size / 2048);
    append_varint(out, 0);  // Nothing is compressed.
    std::string free_list;
    if (table) {
        append_varint(free_list, revision);
        append_varint(free_list, table->blocks);
        free_list.append(4, '\0');
    }
    append_counted(out, free_list);
}

void describe_documents(std::string& out, const std::vector<DatabaseShare>& shares) {
    DatabaseShare all;
    for (const DatabaseShare& share : shares) {
        all.documents += share.documents;
        all.total_length += share.total_length;
        all.shortest = std::min(all.shortest, share.shortest);
        all.longest = std::max(all.longest, share.longest);
        all.highest_wdf = std::max(all.highest_wdf, share.highest_wdf);
    }
    constexpr uint64_t none = 0;
    for (const uint64_t number :
         {all.documents, none, all.longest == 0 ? none : all.shortest, all.highest_wdf,
          all.longest - all.highest_wdf, none, all.total_length, none}) {
        append_varint(out, number);
    }
}

}  // namespace

DatabaseWriter::DatabaseWriter(std::string folder, const Reserve& reserve, size_t writer,
                               bool keeps_positions)
    : folder_(std::move(folder)),
      postlist_(open_table(folder_, postlist_file, reserve, writer == 0)),
      docdata_(open_table(folder_, docdata_file, reserve, writer == 0)) {
    share_.positions.name = fmt::format("positions-{:02}.bits", writer);
    if (keeps_positions) {
        position_.emplace(
            join_path(folder_, position_file), [=](uint64_t count) { return reserve(position_file, count); },
            writer == 0);
    }
}

void DatabaseWriter::add_value_bounds(uint8_t slot, uint64_t documents, std::string_view lowest,
                                      std::string_view highest) {
    std::string bounds;
    append_varint(bounds, documents);
    append_counted(bounds, lowest);
    if (highest != lowest) bounds += highest;
    postlist_.add("\0\xD0"s + std::string(slot == 0 ? 0 : 1, static_cast<char>(slot)), bounds);
}

void DatabaseWriter::add_value(uint8_t slot, uint32_t docid, std::string_view value) {
    if (value_chunk_.empty()) {
        value_key_ = std::string(value_key_start) + static_cast<char>(slot) + sortable(docid);
    } else {
        append_varint(value_chunk_, docid - last_docid_ - 1);
    }
    append_counted(value_chunk_, value);
    last_docid_ = docid;
    if (value_chunk_.size() >= chunk_size) end_values();
}

void DatabaseWriter::end_values() {
    if (!value_chunk_.empty()) postlist_.add(value_key_, value_chunk_);
    value_chunk_.clear();
}

void DatabaseWriter::begin_lengths(uint64_t documents) {
    check_fits(documents, "the number of documents");
    share_.documents = documents;
    documents_ = occurrences_ = 0;
    begin_list("\0\xE0"s, false, documents);
}

void DatabaseWriter::add_length(uint32_t docid, uint64_t length) {
    check_fits(length, "a document's length");
    share_.total_length += length;
    share_.longest = std::max(share_.longest, length);
    if (length > 0) share_.shortest = std::min(share_.shortest, length);
    add_to_list(docid, length);
}

void DatabaseWriter::begin_term(std::string_view term, uint64_t documents, uint64_t occurrences) {
    check_fits(occurrences, "a term's frequency");
    if (term.size() > longest_term) throw Error("a term is too long for Xapian");
    documents_ = documents;
    occurrences_ = occurrences;
    begin_list(term, true, documents);
}

void DatabaseWriter::add_document_data(uint32_t docid, std::string_view data) {
    if (!data.empty()) docdata_.add(sortable(docid), data);
}

void DatabaseWriter::begin_list(std::string_view key, bool is_term, uint64_t postings) {
    key_.assign(key, is_term);
    postings_left_ = postings;
    is_first_chunk_ = true;
}

std::span<uint32_t> DatabaseWriter::take_gaps() {
    uint32_t* const first = decoded_gaps_.room_for(gaps_.size() + 3);
    uint32_t* const end = decode_gaps({gaps_.data(), gaps_.size()}, first);
    gaps_.resize(0);
    return {first, end};
}

void DatabaseWriter::add_position_list(uint32_t docid) {
    const std::span<uint32_t> positions = take_gaps();
    uint32_t last = 0;
    for (uint32_t& position : positions) position = last += position + 1;
    char* const start = position_list_.room_for(encoded_positions_bound(positions.size()));
    position_->add(key_.with(docid), {start, encode_positions(positions, start)});
}

void DatabaseWriter::write_chunk() {
    std::array<char, chunk_header_room> header;
    char* out = header.data();
    if (is_first_chunk_) {
        out = write_varint(write_varint(write_varint(out, documents_), occurrences_), first_docid_ - 1);
    }
    *out++ = postings_left_ == 0 ? '1' : '0';
    out = write_varint(out, last_docid_ - first_docid_);
    char* start = std::copy_backward(header.data(), out, &chunk_[chunk_header_room]);

    postlist_.add(is_first_chunk_ ? key_.name() : key_.with(first_docid_), {start, &chunk_[chunk_end_]});
    is_first_chunk_ = false;
    chunk_end_ = chunk_header_room;

    if (gaps_.size() == 0) return;
    if (!position_file_) {
        position_file_.emplace(join_path(folder_, share_.positions.name));
        share_.first_term_with_positions = key_.name();
    }
    position_file_->add(postlist_.last_place(), take_gaps());
}

DatabaseShare DatabaseWriter::finish() {
    share_.postlist = postlist_.finish();
    if (position_) share_.position = position_->finish();
    if (position_file_) {
        share_.positions.checksum = position_file_->finish(postlist_.leaf_blocks());
        share_.positions.size = position_file_->file_size();
    }
    share_.docdata = docdata_.finish();
    return std::move(share_);
}

std::vector<WrittenFile> join_database(const std::string& folder, const std::vector<DatabaseShare>& shares) {
    std::vector<WrittenFile> files;
    const auto join = [&](std::string_view name, TableShare DatabaseShare::*member) {
        std::vector<TableShare> parts;
        parts.reserve(shares.size());
        for (const DatabaseShare& share : shares) parts.push_back(share.*member);
        const Table table = join_shares(join_path(folder, name), std::move(parts));
        files.push_back({std::string(name), table.blocks * block_size, table.checksum});
        return table;
    };

    std::string version(version_magic);
    std::random_device random;
    for (int quarter_of_uuid = 0; quarter_of_uuid < 4; ++quarter_of_uuid) version += bytes_of(random());
    append_varint(version, revision);
    describe_table(version, join(postlist_file, &DatabaseShare::postlist));
    describe_table(version, join(docdata_file, &DatabaseShare::docdata));
    describe_table(version, std::nullopt);  // No termlists.
    const bool has_positions = shares.front().position.blocks > 0;
    describe_table(
        version, has_positions ? std::optional(join(position_file, &DatabaseShare::position)) : std::nullopt);
    describe_table(version, std::nullopt);  // No spellings.
    describe_table(version, std::nullopt);  // No synonyms.
    describe_documents(version, shares);

    replace_file(join_path(folder, version_file), version);
    files.push_back({std::string(version_file), version.size(), checksum_pages(version, 0)});
    return files;
}

}  // namespace windrow::index::glass
