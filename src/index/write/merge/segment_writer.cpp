#include "index/write/merge/segment_writer.h"

#include <utility>

#include "analysis/keys/keys.h"
#include "base/error.h"
#include "base/shared_files.h"
#include "index/sort/merger.h"
#include "index/write/invert/run.h"
#include "index/write/merge/run_join.h"

namespace windrow::index {
namespace {

void write_key(Merger& merger, ShareWriter& writer) {
    const PaddedView key = merger.key();
    if (analysis::is_term(key)) {
        writer.begin_term(key, merger.postings(), merger.weight());
        merger.for_each_posting([&](const Posting& posting) { writer.add_posting(posting); });
        return;
    }
    ShardWriter& table = writer.table_for(key);
    merger.for_each_posting([&, is_first = true](const Posting& posting) mutable {
        std::exchange(is_first, false) ? table.add(key, posting) : table.add(posting);
    });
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

SegmentShare merge_keys(const std::string& index, const Schema& schema, const SegmentPlan& plan,
                        const Member& member) {
    constexpr uint64_t progress_step = uint64_t{64} << 10;
    std::vector<Run> runs;
    runs.reserve(plan.run_paths.size());
    std::vector<const SparseIndex*> sparse_indexes;
    sparse_indexes.reserve(plan.run_paths.size());
    for (const std::string& path : plan.run_paths)
        sparse_indexes.push_back(&runs.emplace_back(open_run(path)).stream.sparse_index);
    const KeyRange range = share_keys(sparse_indexes, member.team_size)[member.number];

    ShareWriter writer(index, schema, plan.record, member);
    Merger merger = merge_range(runs, range);
    uint64_t reported = 0;
    while (merger.next_key()) {
        write_key(merger, writer);
        if (merger.bytes_merged() - reported >= progress_step) {
            member.progress(merger.bytes_merged() - reported);
            reported = merger.bytes_merged();
        }
    }
    member.progress(merger.bytes_merged() - reported);
    SegmentShare share = writer.finish();
    if (member.number == 0) {
        for (const Run& run : runs)
            share.readers.insert(share.readers.end(), run.readers.begin(), run.readers.end());
    }
    return share;
}

}  // namespace

SegmentShare merge_share(const std::string& index, const Schema& schema, const SegmentPlan& plan,
                         const Member& member) {
    const std::vector<RunRecord>& runs = plan.record.runs;
    // Other nodes may have written them. If one does not show, opening it gives the error.
    for (const RunRecord& run : runs) await_file(join_path(index, run.catalog.path), run.catalog.size);
    SegmentShare share = merge_keys(index, schema, plan, member);
    if (!should_join(runs)) return share;
    const auto pause = [&] { member.progress(0); };
    // The first member has the values and lengths to write besides its keys, so the last ones do this.
    const size_t from_last = member.team_size - 1 - member.number;
    if (from_last == 0) share.joined_text = join_text(index, schema, plan.record, pause);
    if (from_last == 1 % member.team_size) share.joined_catalog = join_catalogs(index, plan.record, pause);
    return share;
}

SegmentRecord join_segment(const std::string& index, const SegmentPlan& plan,
                           const std::vector<SegmentShare>& shares) {
    SegmentRecord record = plan.record;
    const bool is_joined = should_join(record.runs);
    if (is_joined) {
        const SegmentShare& with_catalog = shares[shares.size() - 1 - 1 % shares.size()];
        use_joined_files(record, with_catalog.joined_catalog, shares.back().joined_text);
    }
    record = complete_segment(index, std::move(record), shares);
    for (const std::string& path : plan.run_paths) remove_tree(path);
    if (is_joined) remove_run_files(index, plan.record.runs);
    return record;
}

}  // namespace windrow::index
