#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "index/format/manifest.h"
#include "review/production/plan.h"
#include "review/production/work_folder.h"

namespace windrow::review {

/// What rank 0 has settled about a volume, and tells the other ranks.
struct VolumeOrder {
    /// All ranks read this commit, even if an update makes another meanwhile.
    index::Manifest manifest;
    VolumeStyle style;
    index::BatesSeries series;
    uint64_t first_number = 0;

    auto members() { return std::tie(manifest, style, series, first_number); }
};

/// What the passes of an export share on one rank.
struct RankContext {
    RankContext(const ExportRequest& its_request, const VolumeOrder& its_order);

    /// A file's path from the volume's folder, such as TEXT/0001/WR-1.txt. No name from the evidence becomes
    /// a path, beyond a plain extension.
    std::string path_for(std::string_view kind, uint64_t number, std::string_view extension) const;
    /// Such a path as the load files write it.
    std::string shown_path(const std::string& path) const;
    File create(const std::string& path) { return files.create(join_path(work.delivery(), path)); }

    const ExportRequest& request;
    const VolumeOrder& order;
    const Form form;
    const index::Index index;
    const WorkFolder work;
    const TemporaryFolder scratch;
    /// With the passwords, and without OCR.
    extract::ExtractSettings extract;
    UnsyncedFiles files;
};

}  // namespace windrow::review
