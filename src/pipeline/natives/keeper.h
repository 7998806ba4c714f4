#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/config/native_settings.h"
#include "pipeline/mpi/cluster.h"
#include "pipeline/natives/copier.h"

// Natives are copied after the commit, when it is known which contents are distinct and new. Each rank has a
// share of all hashes, so no two copy the same.
namespace windrow::pipeline {

/// For rank 0, before any work. Throws if the store cannot be written to, or lies within an input.
void check_native_store(const std::string& index, const NativeSettings& settings,
                        const std::vector<std::string>& inputs);
/// For rank 0, after the commit. From now on the index keeps natives, if the settings ask for them.
void adopt_native_store(const std::string& index, const NativeSettings& settings);

struct KeepRequest {
    std::string index;
    const index::Manifest& manifest;
    uint64_t memory = 0;
    /// Also drops the natives that no item needs any more, if they are inside the index.
    bool purges = false;
    /// Lets the job delete from a store outside the index. Otherwise nothing there is ever deleted, since a
    /// copy or backup of the index may name any pack, and no job can know of those.
    bool purges_store = false;
    /// Whether to copy what has no native yet from its source.
    bool reads_sources = true;
    NoteProgress note;
    /// Rank 0 calls it before it replaces the list and deletes files. It throws if another job has taken
    /// over.
    std::function<void()> check_claim;
};

/// Collective, for an index that keeps natives. Rank 0 gets the sum of all reports.
CopyReport keep_natives(Cluster& cluster, const KeepRequest& request);

}  // namespace windrow::pipeline
