#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "model/source.h"
#include "store/index.h"

// The ledger says which rows came from which source. Resuming, updating and removing all rest on it.
namespace windrow {

/// One run's account of one piece. The piece's rows in that run are consecutive.
struct LedgerEntry {
    SourceVersion version;
    uint64_t piece = 0;
    /// The piece's rows in earlier runs.
    uint64_t rows_before = 0;
    Bookmark reached;
    bool finished = false;
    /// The file could not be read, so a later job should try again.
    bool unreadable = false;
    /// An item met a limit, crashed, awaits OCR or has no reader, so a job with other settings should try
    /// again.
    bool cut_short = false;
    /// An item is encrypted, so a job with passwords should try again.
    bool encrypted = false;

    auto members() {
        return std::tie(version, piece, rows_before, reached, finished, unreadable, cut_short, encrypted);
    }
};

struct LedgerRows {
    RowRef first;
    LedgerEntry entry;

    uint32_t count() const { return static_cast<uint32_t>(entry.reached.rows - entry.rows_before); }
};

/// What the ledger's entries for one version of a source add up to.
struct VersionState {
    SourceVersion version;
    /// Piece by piece, in order, with no row twice.
    std::vector<LedgerRows> rows;
    /// Work that was done twice.
    std::vector<LedgerRows> repeats;
    /// The pieces that are not finished, and where each goes on.
    std::vector<Piece> to_do;
    /// A run in the middle of a piece was lost, so this version can never be finished.
    bool has_gap = false;
    bool removed = false;

    bool is_whole() const { return to_do.empty() && !has_gap && !removed; }
    bool can_go_on() const { return !to_do.empty() && !has_gap && !removed; }
    /// The row of the file's own item, the last of piece 0. Requires is_whole().
    RowRef item() const;
    bool any(bool LedgerEntry::*flag) const;
};

struct SourceHistory {
    std::string source;
    /// Newest first.
    std::vector<VersionState> versions;

    /// The newest whole version, or null.
    const VersionState* current() const;
};

SourceHistory read_history(const Index& index, const std::string& source);

/// In the order of their paths, for as long as `take` returns true.
void for_each_source(const Index& index, const std::function<bool(const SourceHistory&)>& take);

}  // namespace windrow
