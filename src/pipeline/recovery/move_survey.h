#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "index/read/moved_signatures.h"
#include "pipeline/phases/rank.h"

// Compares the sources that `windrow move` is to move with what lies at their new place.
namespace windrow::pipeline {

struct MoveFindings {
    /// Those that the move concerns.
    uint64_t sources = 0;
    /// Those that only their bytes can show to be the same.
    uint64_t to_read = 0;
    /// Those that are missing or different at the new place.
    uint64_t absent = 0;
    /// The absent ones that the old place still has.
    uint64_t left_behind = 0;
    /// What is wrong with one absent source.
    std::string example;
    /// Another source that lies at the new place.
    std::string in_the_way;
    bool is_renamed_file = false;

    auto members() {
        return std::tie(sources, to_read, absent, left_behind, example, in_the_way, is_renamed_file);
    }

    void add(const MoveFindings& other);
};

struct SignatureEntry {
    ItemId key;
    index::MovedSignature signature;

    auto members() { return std::tie(key, signature); }
};

/// Surveys this rank's share of the sources, and adds their moved signatures as they are after the move.
/// Those are complete only if no file is left `to_read`. Throws Stopped.
MoveFindings survey_move(const Rank& rank, const index::Index& index, bool reads_files,
                         std::vector<SignatureEntry>& signatures);

}  // namespace windrow::pipeline
