#pragma once

#include <cstdint>
#include <string_view>

// Each kind of stored file has a version of its own. Raise one only for a change that an earlier release
// would misread or lose: a new field, setting or catalog column that has a default needs no new version.
namespace windrow::index {

enum class FileKind : uint8_t {
    /// Also `segment.json` and `first-schema.json`. Its version is called the format of the index.
    manifest,
    /// The list of columns in a catalog or a run.
    columns,
    text,
    table,
    positions,
    bitmap,
    delivery,
    // The rest are record files: see record_file.h.
    run,
    spill,
    status,
    undo,
    unfinished,
    native_list,
    native_journal,
    server_job,
    tags,
    produced_volume,
};

/// The version that this release writes.
constexpr uint32_t current_version(FileKind kind) {
    switch (kind) {
        case FileKind::table:
        case FileKind::bitmap:
        case FileKind::delivery: return 2;
        case FileKind::manifest:
        case FileKind::columns:
        case FileKind::text:
        case FileKind::positions:
        case FileKind::run:
        case FileKind::spill:
        case FileKind::status:
        case FileKind::undo:
        case FileKind::unfinished:
        case FileKind::native_list:
        case FileKind::native_journal:
        case FileKind::server_job:
        case FileKind::tags:
        case FileKind::produced_volume: return 3;
    }
    return 0;
}

/// Throws a message for the user unless this release can read a file of that version.
void check_version(FileKind kind, uint64_t version, std::string_view path);

}  // namespace windrow::index
