#include "index/write/merge/share_writer.h"

#include <fmt/core.h>
#include <xapian.h>

#include <algorithm>
#include <array>

#include "base/utf8.h"
#include "index/read/row_reader.h"

namespace windrow::index {
namespace {

/// Calls `take` for a range of a segment's rows, and lets go of the catalogs behind it.
template <class Take>
void for_each_row(const Segment& segment, uint32_t first, uint32_t end, const Member& member, Take take) {
    constexpr uint32_t rows_between_pauses = 1 << 16;
    for (uint32_t row = first; row < end; ++row) {
        if (row % rows_between_pauses == rows_between_pauses - 1) {
            member.progress(0);
            if (segment.open_runs() > 1) segment.close_runs();
        }
        take(row);
    }
}

void write_values(const Schema& schema, const Segment& segment, const Member& member,
                  glass::DatabaseWriter& database) {
    RowReader catalog(segment);
    std::vector<uint8_t> used_slots;
    for (const uint8_t slot : value_slots(schema)) {
        uint64_t count = 0;
        double lowest = HUGE_VAL;
        double highest = -HUGE_VAL;
        for_each_row(segment, 0, segment.rows(), member, [&](uint32_t row) {
            const double value = catalog.value(slot, row);
            if (std::isnan(value)) return;
            ++count;
            lowest = std::min(lowest, value);
            highest = std::max(highest, value);
        });
        if (count == 0) continue;
        database.add_value_bounds(used_slots.emplace_back(slot), count, Xapian::sortable_serialise(lowest),
                                  Xapian::sortable_serialise(highest));
    }
    for (const uint8_t slot : used_slots) {
        for_each_row(segment, 0, segment.rows(), member, [&](uint32_t row) {
            if (const double value = catalog.value(slot, row); !std::isnan(value))
                database.add_value(slot, row + 1, Xapian::sortable_serialise(value));
        });
        database.end_values();
    }
}

void write_lengths(const Segment& segment, const Member& member, glass::DatabaseWriter& database) {
    RowReader catalog(segment);
    database.begin_lengths(segment.rows());
    for_each_row(segment, 0, segment.rows(), member,
                 [&](uint32_t row) { database.add_length(row + 1, catalog.words(row)); });
}

/// What stock Xapian tools show of a hit.
void write_document_data(const Schema& schema, const Segment& segment, const Member& member,
                         glass::DatabaseWriter& database) {
    const auto start_of = [&](size_t number) {
        return static_cast<uint32_t>(segment.rows() * number / member.team_size);
    };
    const bool has_paths = !schema.is_compact();
    RowReader catalog(segment);
    std::string data;
    for_each_row(segment, start_of(member.number), start_of(member.number + 1), member, [&](uint32_t row) {
        (data = "id=") += catalog.id(row).hex();
        if (has_paths) {
            const Item item = std::apply(&CatalogReader::item, segment.catalog(row));
            data +=
                fmt::format("\nsource={}\npath={}", printable_line(item.source), printable_line(item.path));
        }
        database.add_document_data(row + 1, data);
    });
}

const std::string& with_folder_made(const std::string& folder) {
    make_folders(folder);
    return folder;
}

}  // namespace

ShareWriter::ShareWriter(const std::string& index, const Schema& schema, const SegmentRecord& segment,
                         const Member& member)
    : index_(index),
      folder_(segment.folder()),
      member_(member.number),
      has_text_(schema.text),
      database_(with_folder_made(join_path(index, folder_)), member.reserve, member.number,
                !schema.is_compact()) {
    const Segment rows(index, {.name = segment.name, .runs = segment.runs});
    // Xapian sorts the values and lengths before all terms.
    if (member.number == 0) {
        write_values(schema, rows, member, database_);
        write_lengths(rows, member, database_);
    }
    write_document_data(schema, rows, member, database_);
}

ShardWriter& ShareWriter::table_for(std::string_view key) {
    static constexpr std::array<std::string_view, 3> names = {"vocabulary", "addresses", "lookup"};
    if (!shard_ || analysis::table_for(key) != analysis::table_for(shards_.back().first_key)) {
        close_shard();
        const std::string name =
            fmt::format("{}-{:02}.table", names[static_cast<size_t>(analysis::table_for(key))], member_);
        shards_.push_back({std::string(key), {join_path(folder_, name)}});
        shard_.emplace(join_path(index_, shards_.back().file.path), has_text_);
    }
    return *shard_;
}

void ShareWriter::close_shard() {
    if (!shard_) return;
    shards_.back().file.checksum = shard_->finish();
    shards_.back().file.size = shard_->file_size();
    shard_.reset();
}

SegmentShare ShareWriter::finish() {
    close_shard();
    return {database_.finish(), std::move(shards_)};
}

SegmentRecord complete_segment(const std::string& index, SegmentRecord record,
                               const std::vector<SegmentShare>& shares) {
    const auto stored = [&](const glass::WrittenFile& file) {
        return StoredFile{join_path(record.folder(), file.name), file.size, file.checksum};
    };
    std::vector<glass::DatabaseShare> databases;
    for (const SegmentShare& share : shares) {
        const glass::DatabaseShare& database = databases.emplace_back(share.database);
        record.shards.insert(record.shards.end(), share.shards.begin(), share.shards.end());
        if (database.positions.size > 0)
            record.positions.push_back({database.first_term_with_positions, stored(database.positions)});
    }
    record.readers = shares.front().readers;
    std::ranges::sort(record.readers);
    record.readers.erase(std::unique(record.readers.begin(), record.readers.end()), record.readers.end());
    for (const glass::WrittenFile& file : glass::join_database(join_path(index, record.folder()), databases))
        record.fulltext.push_back(stored(file));
    write_segment_record(index, record);
    return record;
}

}  // namespace windrow::index
