#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/content.h"
#include "model/deleted_data.h"
#include "model/file_times.h"

struct stat;

namespace windrow::inline model {

/// A folder that holds this file is a Windrow index.
constexpr std::string_view index_marker = "windrow-index";

/// Tells one state of a file from another without reading it.
struct FileSignature {
    uint64_t size = 0;
    int64_t modified = 0;
    /// Catches an edit that restored the modification time.
    int64_t changed = 0;
    /// The S_IFMT bits of its mode.
    uint32_t file_type = 0;
    /// As they were before Windrow first read this state of the file. Comparisons ignore them, since reading
    /// may move the access time.
    FileTimes times = {};

    static FileSignature of(const struct stat& status);
    /// What comparisons use.
    auto state() const { return std::tuple(size, modified, changed, file_type); }
    bool operator==(const FileSignature& other) const { return state() == other.state(); }
    auto members() { return std::tie(size, modified, changed, file_type, times); }
};

/// One indexing of a top-level file. Its work is done in work units: work unit 0 is the file's own item, with
/// all that it holds unless it is sliced; each later work unit is the children in one slice. Any work unit
/// may hand some of its work to other ranks, in spill files, and each spill file is a work unit too.
struct SourceVersion {
    /// The job that began it. A source's newest whole version is the one that counts.
    uint64_t generation = 0;
    FileSignature signature;
    std::string custodian;
    /// 0 if it is not sliced.
    uint64_t slice_size = 0;
    /// A hash of the settings that decide which rows a work unit yields.
    uint64_t settings = 0;
    /// A hash of the password file's signature, which tells nothing of what is in it.
    uint64_t passwords = 0;
    /// `windrow ocr` worked on an earlier version, and what it recognised must not turn pending again.
    bool keeps_ocr = false;
    bool has_thumbnails = false;
    /// Of its dates that state none. Empty for UTC.
    std::string timezone = {};
    /// What this job or an earlier one has asked for.
    DeletedData deleted = {};
    /// Orders sources by the commit that first held them, and passes from each version to the next. It is 0
    /// for a source that was indexed before this was recorded.
    uint64_t arrival = 0;
    /// Empty unless it is read as a load file. Then the job's `date_order`.
    std::string load_file = {};
    /// Of a load file: when the job found it, in nanoseconds. A file of its production may change later.
    int64_t found_at = 0;

    auto members() {
        return std::tie(generation, signature, custodian, slice_size, settings, passwords, keeps_ocr,
                        has_thumbnails, timezone, deleted, arrival, load_file, found_at);
    }

    /// Spill files aside.
    uint64_t units() const {
        return slice_size == 0 ? 1 : 1 + (signature.size + slice_size - 1) / slice_size;
    }
    Slice slice(uint64_t unit) const { return {(unit - 1) * slice_size, unit * slice_size}; }
};

}  // namespace windrow::inline model
