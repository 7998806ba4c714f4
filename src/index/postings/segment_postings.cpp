#include "index/postings/segment_postings.h"

#include <xapian.h>

#include <algorithm>

#include "base/error.h"
#include "index/postings/database.h"
#include "index/postings/glass_positions.h"
#include "index/postings/list_key.h"

namespace windrow::index {
namespace {

/// Returns the table's root from its description in the version file.
uint64_t read_root(ByteReader& in) {
    const uint64_t root = in.varint();
    for (int other_number = 0; other_number < 4; ++other_number) in.varint();
    in.counted();
    return root;
}

}  // namespace

SegmentPostings::SegmentPostings(Folder index, const SegmentRecord& record, uint32_t rows)
    : index_(std::move(index)), record_(record), rows_(rows), position_files_(record.positions.size()) {
    constexpr size_t uuid_size = 16;
    for (const StoredFile& file : record.fulltext) index_.locate(file);
    const FileRef found = locate_in_database(glass::version_file);
    const std::string& path = found.path;
    const std::string version =
        found.remote ? std::string(found.remote->read(0, found.remote->size()).view()) : read_file(path);
    uint64_t postlist_root = 0;
    try {
        ByteReader in(version);
        if (in.take(glass::version_magic.size()) != glass::version_magic) throw DamageError("");
        in.take(uuid_size);
        in.varint();
        postlist_root = read_root(in);
        read_root(in);  // Document data.
        read_root(in);  // Term lists.
        positions_root_ = read_root(in);
    } catch (const DamageError&) {
        throw DamageError(path + " is damaged");
    }
    postlist_.emplace(locate_in_database(glass::postlist_file), postlist_root);
}

FileRef SegmentPostings::locate_in_database(std::string_view name) const {
    const std::string path = join_path(record_.folder(), name);
    if (index_.remote() == nullptr) return index_.path_of(path);
    const auto file = std::ranges::find(record_.fulltext, path, &StoredFile::path);
    if (file == record_.fulltext.end()) throw DamageError(index_.path_of(path) + " is missing");
    return index_.locate(*file);
}

bool SegmentPostings::has_term_starting(std::string_view prefix) const {
    glass::TableCursor cursor(*postlist_);
    cursor.seek(prefix);
    return cursor.key() == prefix || (cursor.next() && cursor.key().starts_with(prefix));
}

void SegmentPostings::for_each_value(uint8_t slot, const std::function<void(uint32_t, double)>& take) const {
    const std::string start = std::string(glass::value_key_start) += static_cast<char>(slot);
    glass::TableCursor cursor(*postlist_);
    std::string buffer;
    for (cursor.seek(start); cursor.next() && cursor.key().starts_with(start);) {
        uint64_t docid = glass::read_sortable(cursor.key().substr(start.size()));
        for (ByteReader in(cursor.value(buffer));; docid += in.varint() + 1) {
            if (docid == 0 || docid > rows_) postlist_->fail();
            take(static_cast<uint32_t>(docid - 1), Xapian::sortable_unserialise(std::string(in.counted())));
            if (in.done()) break;
        }
    }
}

const PositionFile& SegmentPostings::position_file(std::string_view term) const {
    const std::vector<ShardRecord>& files = record_.positions;
    const size_t after = std::ranges::upper_bound(files, term, {}, &ShardRecord::first_key) - files.begin();
    const size_t number = std::max<size_t>(after, 1) - 1;
    const std::scoped_lock lock(mutex_);
    if (!position_files_[number])
        position_files_[number] = std::make_unique<PositionFile>(index_.locate(files[number].file));
    return *position_files_[number];
}

const glass::StoredTable& SegmentPostings::position_table() const {
    const std::scoped_lock lock(mutex_);
    if (!position_table_) position_table_.emplace(locate_in_database(glass::position_file), positions_root_);
    return *position_table_;
}

PositionReader::PositionReader(const SegmentPostings& segment, std::string_view term) {
    if (segment.record_.positions.empty()) {
        in_xapian_ = std::make_unique<glass::TableCursor>(segment.position_table());
    } else {
        packed_.emplace(segment.position_file(term));
    }
}

std::span<const uint32_t> PositionReader::read(const PostingList& list) {
    if (packed_) {
        packed_->read(list.chunk().number(), list.chunk().place(), list.occurrences_before_in_chunk(),
                      list.count(), positions_);
        return positions_;
    }
    glass::ListKey term(list.term());
    const std::string_view key = term.with(list.row() + 1);
    in_xapian_->seek(key);
    std::string buffer;
    if (in_xapian_->key() != key ||
        !glass::decode_positions(in_xapian_->value(buffer), list.count(), positions_))
        in_xapian_->leaf().table().fail();
    return positions_;
}

}  // namespace windrow::index
