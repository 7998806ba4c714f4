#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/keys/keys.h"
#include "index/read/index.h"
#include "model/work_unit.h"

// The journal says which rows came from which source. Resuming, updating and removing all rest on it.
namespace windrow::index {

/// One run's account of one work unit. The work unit's rows in that run are consecutive.
struct JournalEntry {
    SourceVersion version;
    uint64_t unit = 0;
    /// The serial of the checkpoint that it went on from.
    uint64_t follows = 0;
    uint64_t rows = 0;
    Checkpoint reached;
    bool finished = false;
    /// Those that it handed to other ranks. The version is not whole without them.
    std::vector<uint64_t> spills;
    /// A bit for each status that its items have.
    uint32_t statuses = 0;
    OcrOverlay overlay = OcrOverlay::none;
    /// The versions of the readers that made its rows and checkpoint: see extract/identify/reader_versions.h.
    /// In an entry that was read from an index, this points into the Index.
    std::string_view readers = {};

    void note(Status status) { statuses |= 1U << static_cast<unsigned>(status); }
    bool has(Status status) const { return (statuses >> static_cast<unsigned>(status) & 1) != 0; }
};

struct JournalRows {
    RowRef first;
    JournalEntry entry;

    uint32_t count() const { return static_cast<uint32_t>(entry.rows); }
    RowRef last() const { return {first.segment, first.row + count() - 1}; }
};

/// What the journal's entries for one version of a source add up to.
struct VersionState {
    SourceVersion version;
    /// Work unit by work unit, with no work twice. Of these rows, only those that an OCR overlay replaced are
    /// removed.
    std::vector<JournalRows> rows;
    /// Where in `rows` each finished work unit of `windrow ocr` begins and ends, oldest first. Its last row
    /// is the item that it read again.
    std::vector<std::pair<size_t, size_t>> overlays;
    /// Work that was done twice, or that follows from a run that was lost.
    std::vector<JournalRows> repeats;
    /// The work units that are not finished, and where each goes on.
    std::vector<WorkUnit> to_do;
    bool removed = false;
    RowRef own_row;

    bool is_whole() const { return to_do.empty() && !removed; }
    bool can_go_on() const { return !to_do.empty() && !removed; }
    /// The row of the file's own item. Requires is_whole().
    RowRef item() const { return own_row; }
    /// Whether any of its items had the status when it was read.
    bool has(Status status) const;
    /// Whether just these versions of the readers made all its rows.
    bool is_read_by(std::string_view readers) const;
};

struct SourceHistory {
    std::string source;
    /// Newest first.
    std::vector<VersionState> versions;

    /// The newest whole version, or null.
    const VersionState* current() const;
};

SourceHistory read_history(const Index& index, const std::string& source);

/// Whether an item is `unreadable` because its bytes could not be read, and not because they lie elsewhere.
bool is_read_failure(const Outcome& outcome);
/// Why some of a version could not be read, if that is so. Its rows may have been removed.
std::optional<std::string> find_read_failure(const Index& index, const VersionState& version);

/// In the order of their recorded paths, as `keys` are, for as long as `take` returns true.
void for_each_source(
    const Index& index, const std::function<bool(const SourceHistory&)>& take,
    const KeyRange& keys = KeyRange::starting_with(analysis::make_key(analysis::Space::source)));

/// Cuts the journal's keys into at most `count` ranges of about equal size.
std::vector<KeyRange> share_journal(const Index& index, size_t count);

}  // namespace windrow::index
