#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/keys/keys.h"
#include "index/format/folder.h"
#include "index/format/versions.h"
#include "model/schema.h"
#include "model/source.h"

namespace windrow::index {

/// Names within an index folder.
namespace layout {
/// Marks the folder as Windrow's, and holds its random name.
constexpr std::string_view marker = index_marker;
constexpr std::string_view manifest = "manifest.json";
/// Stands in for the manifest's schema until the first job commits.
constexpr std::string_view first_schema = "first-schema.json";
constexpr std::string_view fulltext = "fulltext";
constexpr std::string_view catalog = "catalog";
constexpr std::string_view text = "text";
constexpr std::string_view segments = "segments";
constexpr std::string_view removed = "removed";
constexpr std::string_view side_columns = "columns";
constexpr std::string_view scratch = "scratch";
/// Exists from the start of a job until it commits or is rolled back.
constexpr std::string_view undo = "undo";
/// Each name in these starts with the number of the job that made it.
inline constexpr std::array data_folders = {catalog, text, segments, removed, side_columns};
/// In a segment's folder, once it is whole.
constexpr std::string_view segment_record = "segment.json";
}  // namespace layout

struct StoredFile {
    /// From the index folder.
    std::string path;
    uint64_t size = 0;
    uint64_t checksum = 0;

    void tagged_fields(auto&& field) {
        field(1, path);
        field(2, size);
        field(3, checksum);
    }
};

/// The catalog and text of a run's rows. They stay in the index after the run has been merged, unless the
/// merge joins those of several runs under one new record.
struct RunRecord {
    std::string name;
    uint64_t rows = 0;
    uint64_t words = 0;
    StoredFile catalog;
    StoredFile text;

    void tagged_fields(auto&& field) {
        field(1, name);
        field(2, rows);
        field(3, words);
        field(4, catalog);
        field(5, text);
    }
};

/// One rank's range of a sorted table, or of the positions.
struct ShardRecord {
    std::string first_key;
    StoredFile file;

    void tagged_fields(auto&& field) {
        field(1, first_key);
        field(2, file);
    }
};

struct SegmentRecord {
    std::string name;
    /// The job that made it.
    uint64_t generation = 0;
    /// In row order.
    std::vector<RunRecord> runs;
    std::vector<StoredFile> fulltext;
    /// In key order.
    std::vector<ShardRecord> shards;
    /// In key order. None if the Xapian database holds the positions.
    std::vector<ShardRecord> positions = {};
    /// The versions of the readers that the journal's entries refer to: see journal_record.h.
    std::vector<std::string> readers = {};
    /// The names of the runs whose catalogs and text were joined. Only `segment.json` keeps them, so that a
    /// resumed job does not merge those runs again.
    std::vector<std::string> joined_runs = {};

    /// Only this part changes after the segment is written. The path is empty if no row is removed.
    StoredFile removed;
    uint64_t removed_rows = 0;
    uint64_t removed_words = 0;

    auto members() {
        return std::tie(name, generation, runs, fulltext, shards, positions, readers, joined_runs, removed,
                        removed_rows, removed_words);
    }

    /// From the index folder. It is also the Xapian database.
    std::string folder() const;
    std::vector<StoredFile> files() const;
    /// With those of removed rows, and counting each row as a word too.
    uint64_t weight() const;
};

enum class SideType : uint8_t { integer, real, bytes };

/// Values that were computed after indexing: see side_column.h.
struct SideColumnRecord {
    std::string name;
    SideType type = SideType::bytes;
    /// In key order.
    std::vector<ShardRecord> shards;
    /// Without a name, unless users search and list the column as a field.
    ColumnField field = {};

    auto members() { return std::tie(name, type, shards, field); }
};

/// A folder, S3 prefix or file that a job was given.
struct Root {
    std::string path;
    /// What the collection's paths start with in place of `path`. A move does not change it.
    std::string name = {};
    std::string custodian = {};
    std::string timezone = {};
    /// No job named it: it is the common folder of sources that were indexed before roots were kept.
    bool is_inferred = false;

    auto members() { return std::tie(path, name, custodian, timezone, is_inferred); }
};

/// One `windrow move`.
struct Move {
    std::string from;
    std::string to;

    auto members() { return std::tie(from, to); }
};

/// Where the sources lie: see places.h.
struct Places {
    /// At their present paths, oldest first.
    std::vector<Root> roots = {};
    /// Oldest first.
    std::vector<Move> moves = {};
    /// False for an index whose jobs did not keep their roots.
    bool has_roots = false;

    auto members() { return std::tie(roots, moves, has_roots); }
};

struct Manifest {
    /// The job that wrote it. Each job's number is above all before.
    uint64_t generation = 0;
    /// Oldest first.
    std::vector<SegmentRecord> segments;
    Schema schema;

    /// Transaction carries these from one commit to the next.
    std::vector<SideColumnRecord> side_columns = {};
    Places places = {};
    /// The version that it was read with. It is always written with the current one.
    uint64_t version = current_version(FileKind::manifest);

    auto members() { return std::tie(generation, segments, schema, side_columns, places, version); }

    /// Those of the segments and of the side columns.
    std::vector<StoredFile> files() const;
};

/// Throws a message for the user unless the folder is an index, whole or only begun.
void require_index(const Folder& index);
/// The newest manifest, also on a node that has cached an older one. Throws a message for the user if the
/// folder is not a whole index.
Manifest read_manifest(const Folder& index);
/// The manifest as this node sees it now, if it sees one.
std::optional<Manifest> read_manifest_file(const Folder& index);

/// Where a manifest waits, whole and synced, for its job to commit.
std::string staged_manifest(const std::string& index, uint64_t generation);
void stage_manifest(const std::string& index, const Manifest& manifest);
/// Readers see the old manifest, or the staged one.
void publish_manifest(const std::string& index, uint64_t generation);

/// The stub is the file by which Xapian's tools open the index. It is right if it lists just these segments.
bool has_right_stub(const Folder& index, const Manifest& manifest);
void write_stub(const std::string& index, const Manifest& manifest);

/// That of an index, whole or only begun. Nothing if the folder holds no work.
std::optional<Schema> read_schema(const std::string& index);
/// Call under the writer's claim, before any work. Throws if the index has another schema.
void claim_schema(const std::string& index, const Schema& schema);

/// Nothing for a segment that is not whole.
std::optional<SegmentRecord> read_segment_record(const std::string& path);
void write_segment_record(const std::string& index, const SegmentRecord& segment);

/// The full path of a stored file, after a check that it is there and of the right size. On a shared file
/// system it looks again for a few seconds before it throws DamageError.
std::string locate(const std::string& index, const StoredFile& file);
/// Throws DamageError unless the file's size and checksum are right.
void check_stored_file(const Folder& index, const StoredFile& file);
/// These two throw DamageError, which names `path`, unless what was found there is what the record says.
void require_size(const std::string& path, const StoredFile& file, uint64_t found);
void require_checksum(const std::string& path, const StoredFile& file, uint64_t found);

}  // namespace windrow::index
