#include "pipeline/mining/column_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/serial.h"
#include "base/shared_files.h"
#include "base/stop.h"
#include "pipeline/schedule/dispatcher.h"
#include "search/ranking/occurrences.h"

namespace windrow::pipeline {
namespace {

struct Rows {
    RowRef first;
    uint32_t end = 0;
    uint64_t bytes = 0;

    auto members() { return std::tie(first, end, bytes); }
};

std::vector<Task> cut_into_tasks(const Rank& rank, const index::Index& index, uint64_t words_in_task) {
    constexpr uint64_t words_for_an_item = 20;
    constexpr uint64_t bytes_for_a_word = 6;
    std::vector<Task> tasks;
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        Rows rows{{segment, 0}};
        for (RowRef at{segment, 0}; at.row < index.rows_in(segment); ++at.row) {
            if (!index.is_removed(at) && !index.is_text_chunk(at))
                rows.bytes += bytes_for_a_word *
                              (words_for_an_item + static_cast<uint64_t>(search::length_of(index, at)));
            rows.end = at.row + 1;
            if (rows.bytes < bytes_for_a_word * words_in_task && rows.end < index.rows_in(segment)) continue;
            rank.monitor.add({.bytes_found = rows.bytes});
            tasks.push_back({.bytes = pack(rows), .weight = rows.bytes});
            rows = {{segment, rows.end}};
        }
    }
    return tasks;
}

}  // namespace

bool share_items(const Rank& rank, const index::Index& index, uint64_t words_in_task,
                 const std::function<void(RowRef)>& take,
                 const std::function<void(std::span<const RowRef>)>& prepare) {
    Dispatcher dispatcher(rank.cluster);
    try {
        if (rank.cluster.is_first()) dispatcher.add(cut_into_tasks(rank, index, words_in_task));
        while (const auto task = dispatcher.next([] {})) {
            const auto rows = unpack<Rows>(task->bytes);
            index::Tally done{.bytes_done = rows.bytes};
            std::vector<RowRef> items;
            for (RowRef at = rows.first; at.row < rows.end; ++at.row) {
                if (!index.is_removed(at) && !index.is_text_chunk(at)) items.push_back(at);
            }
            if (prepare) prepare(items);
            for (const RowRef item : items) {
                throw_if_stopped();
                take(item);
                ++done.items;
            }
            rank.monitor.add(done);
        }
    } catch (const Stopped&) {
        // All ranks learn of it below.
    }
    const bool was_stopped = stop_requested();
    dispatcher.finish(was_stopped);
    return !rank.cluster.any(was_stopped);
}

ColumnSorter::ColumnSorter(const Rank& rank, const index::Index& index,
                           std::vector<index::SideColumnRecord> columns)
    : rank_(rank),
      index_(index),
      columns_(std::move(columns)),
      file_(File::create(path_of(rank.cluster.rank()))) {}

std::string ColumnSorter::path_of(uint64_t rank) const {
    return join_path(rank_.state.scratch(), fmt::format("{}.values", rank));
}

void ColumnSorter::add(size_t column, RowRef item, const index::ColumnValues& values) {
    const Entry entry{index_.id(item), column, index::encode_entry(index_, item, values)};
    pack_into(held_[entry.id.value[0]], entry);
    if ((bytes_held_ += sizeof entry + entry.bytes.size()) > rank_.request.settings.memory / 4) spill();
}

void ColumnSorter::spill() {
    for (uint64_t bucket = 0; bucket < buckets; ++bucket) {
        const std::string bytes = std::exchange(held_[bucket], {});
        if (bytes.empty()) continue;
        file_.write_at(file_size_, bytes);
        pieces_.push_back({static_cast<uint64_t>(rank_.cluster.rank()), bucket, file_size_, bytes.size()});
        file_size_ += bytes.size();
    }
    bytes_held_ = 0;
}

std::vector<ColumnSorter::Entry> ColumnSorter::read_bucket(std::span<const Piece> pieces,
                                                           uint64_t bucket) const {
    std::vector<Entry> entries;
    for (const Piece& piece : pieces) {
        if (piece.bucket != bucket) continue;
        const std::string path = path_of(piece.rank);
        std::string bytes(piece.size, '\0');
        const auto is_read = [&] {
            return await_file(path) && File::open_to_read(path).read_at(piece.offset, bytes) == bytes.size();
        };
        if (!is_read() && !look_again_until(path, Patience::full, is_read))
            throw Error(path + " is missing or cut short");
        for (ByteReader in(bytes); !in.done();) unpack_from(in, entries.emplace_back());
    }
    std::ranges::sort(entries, {}, &Entry::id);
    return entries;
}

void ColumnSorter::finish(bool is_complete) {
    // More ranks than this would only make more files.
    constexpr uint64_t items_for_a_writer = 200'000;
    spill();
    file_.finish();
    Cluster& cluster = rank_.cluster;
    const uint64_t writers = std::min<uint64_t>(
        {static_cast<uint64_t>(cluster.size()), buckets, index_.live_items() / items_for_a_writer + 1});
    std::vector<std::vector<Piece>> for_ranks(cluster.size());
    for (const Piece& piece : pieces_) for_ranks[piece.bucket * writers / buckets].push_back(piece);
    const std::vector<Piece> own = cluster.all_to_all(std::move(for_ranks));

    std::deque<index::SideColumnWriter> files;
    for (const index::SideColumnRecord& column : columns_)
        files.emplace_back(rank_.request.index, rank_.state.generation, column, cluster.rank());
    for (uint64_t bucket = 0; bucket < buckets; ++bucket) {
        for (Entry& entry : read_bucket(own, bucket))
            files[entry.column].add(entry.id, std::move(entry.bytes));
    }
    for (size_t number = 0; number < columns_.size(); ++number) {
        index::SideColumnRecord& column = columns_[number];
        std::move(files[number]).finish(column);
        column.shards = cluster.gather(std::move(column.shards));
        column.field.index_words = is_complete ? index_.live_words() : 0;
        if (rank_.workspace != nullptr) rank_.workspace->transaction().put_side_column(std::move(column));
    }
}

index::SideColumnRecord column_for(const ColumnField& field) {
    return {index::column_name(field.name), index::SideType::bytes, {}, field};
}

}  // namespace windrow::pipeline
