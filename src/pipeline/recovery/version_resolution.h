#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/item.h"
#include "model/source.h"

// Decides which version of a source counts after a commit. Nothing here touches a file or the index.
namespace windrow::pipeline {

struct VersionFacts {
    enum class State : uint8_t { whole, unfinished, removed };

    /// The job that began it. No two versions of a source have the same.
    uint64_t generation = 0;
    FileSignature signature;
    State state = State::whole;
    /// Some of its rows are not committed yet.
    bool has_new_rows = false;
    /// This job found the source, and skipped it because this version is up to date.
    bool was_found_unchanged = false;

    // The rest matter only among several whole versions of which one has an unreadable or encrypted item.
    bool has_read_failure = false;
    /// Of the file. Empty if it could not be read to its end.
    Hash<32> sha256 = {};
    uint64_t rows = 0;
    /// Its encrypted items.
    std::set<ItemId> locked = {};
    /// The items that it could open, of those that some version has locked.
    std::set<ItemId> opened = {};
    /// The versions of its readers, and the hash that stands for its job's password file.
    std::string readers = {};
    uint64_t passwords = 0;
};

/// What is at a source's path now. A source outside the job's paths, or out of sight, counts as a file.
enum class Presence : uint8_t { file, folder, nothing };

struct SourceFacts {
    /// At least one, in any order.
    std::vector<VersionFacts> versions;
    uint64_t job_generation = 0;
    bool prunes = false;
    /// It is an object in S3.
    bool is_object = false;
    /// It costs system calls, so it is looked up only on demand.
    std::optional<Presence> presence;
};

struct Resolution {
    /// The generation of the version that counts. The rows of all others are removed.
    std::optional<uint64_t> kept;
    /// The newest whole version is passed over, because storage failed while it was read.
    bool avoids_failed_read = false;
    /// A newer version is passed over, because a password opened more of an older one.
    bool avoids_locked_items = false;
    /// The source is in the index, and no longer exists.
    bool is_gone = false;
    /// The work that a stopped job did on the source is dropped, and the user should know why.
    enum class Dropped : uint8_t { nothing, half_read, gone_while_read } dropped = Dropped::nothing;

    bool operator==(const Resolution&) const = default;
};

/// Returns nothing if the result depends on the source's presence: add that to the facts and call again.
std::optional<Resolution> resolve_versions(const SourceFacts& source);

}  // namespace windrow::pipeline
