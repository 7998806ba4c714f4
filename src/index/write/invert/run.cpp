#include "index/write/invert/run.h"

#include "base/error.h"
#include "base/shared_files.h"
#include "index/format/record_file.h"
#include "index/write/hdf5/column_file.h"

namespace windrow::index {
namespace {

/// All that a run holds besides its stream.
struct RunHeader {
    RunRecord record;
    SparseIndex sparse_index;
    std::vector<std::string> readers;

    void tagged_fields(auto&& field) {
        field(1, record);
        field(2, sparse_index);
        field(3, readers);
    }
};

}  // namespace

void write_run(const std::string& path, const RunRecord& record, const std::vector<std::string>& readers,
               const SortedStream& stream, bool is_one_of_many) {
    const std::string header =
        encode_record_file(FileKind::run, RunHeader{record, stream.sparse_index, readers});
    const std::string unfinished = path + ".new";
    write_column_file(
        unfinished,
        {{"header", header}, {.name = "stream", .bytes = stream.view(), .is_uncached = is_one_of_many}});
    publish_file(unfinished, path);
}

Run open_run(const std::string& path) {
    // Another node may have written it. If it does not show, opening it gives the error.
    await_file(path);
    Run run{.stream{.file = File::open_to_read(path), .is_read_once = true}};
    const File& file = run.stream.file;
    const ColumnDirectory directory = read_column_directory(file);
    // Runs are not converted. They are only a killed job's work, which the next job does again.
    if (directory.version() < current_version(FileKind::columns))
        throw DamageError(path + " was left by an earlier release");
    run.stream.offset = directory.require("stream").offset;

    const ColumnPlace& place = directory.require("header");
    std::string bytes(place.size, '\0');
    file.read_at(place.offset, bytes);
    auto header = decode_record_file<RunHeader>(FileKind::run, bytes, path);
    run.record = std::move(header.record);
    run.stream.sparse_index = std::move(header.sparse_index);
    run.readers = std::move(header.readers);
    return run;
}

}  // namespace windrow::index
