#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "extract/source/opener.h"
#include "index/format/job_status.h"
#include "index/read/index.h"
#include "pipeline/natives/pack_writer.h"

namespace windrow::pipeline {

/// One content that is to go into a pack.
struct Copy {
    Hash<32> sha256;
    /// In a doomed pack. Its pack is 0 if it has none.
    index::NativePlace old_place;
    /// The top-level files, or rows of load files, that should have these bytes.
    std::vector<RowRef> files;
};

/// What one rank did.
struct CopyReport {
    uint64_t files = 0;
    uint64_t bytes = 0;
    uint64_t failures = 0;
    /// Natives that stay although no item has them.
    uint64_t unused = 0;
    /// A sentence for each of the first few failures.
    std::vector<std::string> examples;
    std::vector<uint64_t> doomed;
    /// Doomed packs that could not be emptied, and so must stay.
    std::vector<uint64_t> spared;
    std::vector<index::ShardRecord> tables;
    /// Then only the journals count.
    bool was_stopped = false;

    auto members() {
        return std::tie(files, bytes, failures, unused, examples, doomed, spared, tables, was_stopped);
    }
};

using NoteProgress = std::function<void(const index::Tally&)>;

/// Copies each from its old place, or else from the first file that still has its bytes, and returns where
/// they now lie.
std::vector<Native> copy_natives(const index::Index& index, const index::Natives& natives,
                                 std::vector<Copy> copies, const std::string& scratch,
                                 const NoteProgress& note, CopyReport& report);

}  // namespace windrow::pipeline
