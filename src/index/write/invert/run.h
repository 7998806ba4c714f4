#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "index/format/manifest.h"
#include "index/sort/sorter.h"
#include "index/sort/stream_reader.h"

// A run is the unit of commit: one HDF5 file in scratch, with a keyed stream and a record of the catalog
// and text files that its rank wrote beside it.
namespace windrow::index {

constexpr std::string_view run_suffix = ".h5";

/// A committed run.
struct RunSummary {
    std::string path;
    RunRecord record;
    uint64_t stream_size = 0;

    auto members() { return std::tie(path, record, stream_size); }
};

struct Run {
    RunRecord record;
    StoredStream stream;
    /// As in SegmentRecord.
    std::vector<std::string> readers = {};
};

/// The run appears, whole, by a rename. One of many passes by the page cache, which they would overflow.
void write_run(const std::string& path, const RunRecord& record, const std::vector<std::string>& readers,
               const SortedStream& stream, bool is_one_of_many);

/// Throws DamageError. The stream's pages are checked when they are read.
Run open_run(const std::string& path);

}  // namespace windrow::index
