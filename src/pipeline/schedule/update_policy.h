#pragma once

#include <cstdint>
#include <map>
#include <variant>

#include "model/source.h"
#include "model/status.h"

// Decides whether a job reads a source that it has found. Nothing here touches a file or the index.
namespace windrow::pipeline {

/// What the journal says of one version of the source.
struct StoredVersion {
    /// Null if there is no such version.
    const SourceVersion* version = nullptr;
    /// A bit for each status that one of its items had when it was read.
    uint32_t statuses = 0;

    bool has(Status status) const { return (statuses >> static_cast<unsigned>(status) & 1) != 0; }
};

/// A question whose answer costs a system call or a look-up in the index, and so is asked only if it matters.
enum class Probe : uint8_t {
    /// Are the spill files that the unfinished version still needs all there and undamaged?
    spills_are_sound,
    /// Was the job's password file indexed as an ordinary file?
    password_file_was_indexed,
    /// Would the job's set of known files mark other items than are marked now?
    known_set_disagrees,
    /// Has a later volume of the split set appeared or changed?
    later_volume_changed,
    /// Has a file of the load file's production appeared or changed?
    production_changed,
    /// Is the job denied permission to read the source?
    access_is_denied,
    /// Has it a disk image, or unknown data that the job would carve?
    may_hold_deleted_data,
};

struct UpdateFacts {
    /// The version that the job would make if it read the source now.
    const SourceVersion* wanted = nullptr;
    /// The version that counts.
    StoredVersion current;
    /// The version begun last. It may be the current one, unfinished, or removed.
    StoredVersion newest;
    bool newest_is_unfinished = false;
    /// An older reader made the current version.
    bool has_outdated_reader = false;
    /// Other readers began the unfinished version, so its checkpoints mean nothing to this job's.
    bool checkpoint_is_of_other_readers = false;

    /// The last job that committed. Later versions were made by a stopped job, which this one resumes.
    uint64_t committed_generation = 0;
    /// The user gave --retry.
    bool retries = false;
    bool is_password_file = false;
    bool has_known_set = false;
    bool may_start_split_set = false;
    std::map<Probe, bool> answers;
};

enum class UpdateAction : uint8_t { skip, resume, read };

/// Returns what to do with the source, or else a probe: add its answer to the facts and call again.
std::variant<UpdateAction, Probe> plan_update(const UpdateFacts& facts);

}  // namespace windrow::pipeline
