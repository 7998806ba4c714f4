#include "index/write/merge/segment_writer.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>

#include "analysis/keys/keys.h"
#include "base/error.h"
#include "index/format/table.h"
#include "index/sort/merger.h"
#include "index/write/invert/run.h"

namespace windrow::index {
namespace {

/// Starts a new shard whenever the keys pass into another table.
class Shards {
  public:
    Shards(const std::string& index, std::string folder, size_t member, bool has_text)
        : index_(index), folder_(std::move(folder)), member_(member), has_text_(has_text) {}

    ShardWriter& writer_for(std::string_view key) {
        static constexpr std::array<std::string_view, 3> names = {"vocabulary", "addresses", "lookup"};
        if (!writer_ || analysis::table_for(key) != analysis::table_for(records_.back().first_key)) {
            close();
            const std::string name =
                fmt::format("{}-{:02}.table", names[static_cast<size_t>(analysis::table_for(key))], member_);
            records_.push_back({std::string(key), {join_path(folder_, name)}});
            writer_.emplace(join_path(index_, records_.back().file.path), has_text_);
        }
        return *writer_;
    }

    std::vector<ShardRecord> finish() {
        close();
        return std::move(records_);
    }

  private:
    void close() {
        if (!writer_) return;
        records_.back().file.checksum = writer_->finish();
        records_.back().file.size = writer_->file_size();
        writer_.reset();
    }

    const std::string& index_;
    std::string folder_;
    size_t member_;
    bool has_text_;
    std::vector<ShardRecord> records_;
    std::optional<ShardWriter> writer_;
};

uint32_t docid(const Posting& posting) {
    return posting.row + 1;
}

void write_value_bounds(Merger& merger, glass::DatabaseWriter& database) {
    std::string lowest;
    std::string highest;
    merger.for_each_posting([&](const Posting& posting) {
        if (lowest.empty() || posting.payload < lowest) lowest = posting.payload;
        if (posting.payload > highest) highest = posting.payload;
    });
    database.add_value_bounds(merger.key()[1], merger.postings(), lowest, highest);
}

void write_key(Merger& merger, glass::DatabaseWriter& database, Shards& shards) {
    const PaddedView key = merger.key();
    if (analysis::is_term(key)) [[likely]] {
        shards.writer_for(key).add(key, {});
        database.begin_term(key, merger.postings(), merger.weight());
        merger.for_each_posting([&](const Posting& posting) {
            database.add_posting(docid(posting), posting.weight, posting.payload);
        });
        return;
    }
    switch (analysis::space_of(key)) {
        case analysis::Space::value_bounds: write_value_bounds(merger, database); break;
        case analysis::Space::values:
            merger.for_each_posting(
                [&](const Posting& posting) { database.add_value(key[1], docid(posting), posting.payload); });
            database.end_values();
            break;
        case analysis::Space::lengths:
            database.begin_lengths(merger.postings());
            merger.for_each_posting(
                [&](const Posting& posting) { database.add_length(docid(posting), posting.weight); });
            break;
        case analysis::Space::document_data:
            merger.for_each_posting(
                [&](const Posting& posting) { database.add_document_data(docid(posting), posting.payload); });
            break;
        default:
            ShardWriter& shard = shards.writer_for(key);
            merger.for_each_posting([&, is_first = true](const Posting& posting) mutable {
                std::exchange(is_first, false) ? shard.add(key, posting) : shard.add(posting);
            });
    }
}

Merger merge_range(const std::vector<Run>& runs, const KeyRange& range) {
    std::vector<StreamReader> readers;
    readers.reserve(runs.size());
    uint64_t rows = 0;
    for (const Run& run : runs) {
        readers.emplace_back(run.stream, range, static_cast<uint32_t>(rows));
        rows += run.record.rows;
    }
    if (rows >= UINT32_MAX) throw Error("too many rows for one segment");
    return Merger(std::move(readers));
}

}  // namespace

SegmentShare merge_share(const std::string& index, const Schema& schema, const SegmentPlan& plan,
                         const Member& member) {
    constexpr uint64_t progress_step = uint64_t{64} << 10;
    std::vector<Run> runs;
    runs.reserve(plan.run_paths.size());
    std::vector<const SparseIndex*> sparse_indexes;
    sparse_indexes.reserve(plan.run_paths.size());
    for (const std::string& path : plan.run_paths)
        sparse_indexes.push_back(&runs.emplace_back(open_run(path)).stream.sparse_index);
    const KeyRange range = share_keys(sparse_indexes, member.team_size)[member.number];

    const std::string folder = join_path(index, plan.record.folder());
    make_folders(folder);
    glass::DatabaseWriter database(folder, member.reserve, member.number == 0);
    Shards shards(index, plan.record.folder(), member.number, schema.text);
    Merger merger = merge_range(runs, range);
    uint64_t reported = 0;
    while (merger.next_key()) {
        write_key(merger, database, shards);
        if (merger.bytes_merged() - reported >= progress_step) {
            member.progress(merger.bytes_merged() - reported);
            reported = merger.bytes_merged();
        }
    }
    member.progress(merger.bytes_merged() - reported);
    return {database.finish(), shards.finish()};
}

SegmentRecord join_segment(const std::string& index, const SegmentPlan& plan,
                           const std::vector<SegmentShare>& shares) {
    SegmentRecord record = plan.record;
    std::vector<glass::DatabaseShare> databases;
    for (const SegmentShare& share : shares) {
        databases.push_back(share.database);
        record.shards.insert(record.shards.end(), share.shards.begin(), share.shards.end());
    }
    for (const glass::WrittenFile& file :
         glass::join_database(join_path(index, record.folder()), databases)) {
        record.fulltext.push_back({join_path(record.folder(), file.name), file.size, file.checksum});
    }
    write_segment_record(index, record);
    return record;
}

}  // namespace windrow::index
