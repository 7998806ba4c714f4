#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/read/index.h"

// Of the records that share a key, one at most is current.
namespace windrow::index {

/// Its postings have the record's version for their weight.
std::string make_record_key(std::string_view key);

/// The payload of a row that deletes the records with a key, up to that version.
constexpr std::string_view deletion_mark = "-";

/// The keys fall evenly into this many groups.
constexpr size_t record_key_groups = 256;

struct RecordChanges {
    std::vector<RowRef> to_remove;
    /// What replaced or deleted them has itself left the index.
    std::vector<RowRef> to_restore;
    /// All that are not current, whether removed now or before.
    uint64_t outdated = 0;

    auto members() { return std::tie(to_remove, to_restore, outdated); }
};

/// For the groups from `first` to before `end`. The highest version of a record wins, and then the latest: by
/// its file's name and path, and then by its place in the file. So the order of indexing does not matter.
RecordChanges resolve_records(const Index& index, size_t first, size_t end);

}  // namespace windrow::index
