#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "index/format/manifest.h"
#include "index/postings/database.h"

// Phase 2: the members of a team each merge one key range of the same runs, and together write a segment.
namespace windrow::index {

struct SegmentPlan {
    /// With its name, generation and runs.
    SegmentRecord record;
    std::vector<std::string> run_paths;
};

/// What one member wrote.
struct SegmentShare {
    glass::DatabaseShare database;
    std::vector<ShardRecord> shards;

    auto members() { return std::tie(database, shards); }
};

struct Member {
    size_t number;
    size_t team_size;
    /// One counter for each table, shared by the team.
    glass::DatabaseWriter::Reserve reserve;
    /// Told now and then how many more bytes of runs are merged.
    std::function<void(uint64_t)> progress;
};

SegmentShare merge_share(const std::string& index, const Schema& schema, const SegmentPlan& plan,
                         const Member& member);

/// One member calls this with all the shares, in order. Once it returns, the segment is whole on disk.
SegmentRecord join_segment(const std::string& index, const SegmentPlan& plan,
                           const std::vector<SegmentShare>& shares);

}  // namespace windrow::index
