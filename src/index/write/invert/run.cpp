#include "index/write/invert/run.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "index/write/hdf5/column_file.h"

namespace windrow::index {

void write_run(const std::string& path, const RunRecord& record, const SortedStream& stream,
               bool is_one_of_many) {
    std::string sparse_index = pack(record) + pack(stream.sparse_index);
    sparse_index += bytes_of(hash64(sparse_index));
    const std::string unfinished = path + ".new";
    write_column_file(
        unfinished,
        {{"guide", sparse_index}, {.name = "stream", .bytes = stream.view(), .is_uncached = is_one_of_many}});
    publish_file(unfinished, path);
}

Run open_run(const std::string& path) {
    // Another node may have written it. If it does not show, opening it gives the error.
    await_file(path);
    Run run{.stream{.file = File::open_to_read(path), .is_read_once = true}};
    const File& file = run.stream.file;
    std::string bytes(user_block_size, '\0');
    bytes.resize(file.read_at(0, bytes));
    const ColumnDirectory directory(bytes, file.size(), path);
    run.stream.offset = directory.find("stream").offset;

    const ColumnPlace& place = directory.find("guide");
    bytes.resize(place.size);
    file.read_at(place.offset, bytes);
    ByteReader whole(bytes);
    ByteReader sparse_index(whole.take(bytes.size() - sizeof(uint64_t)));
    if (hash64(sparse_index.rest()) != whole.fixed<uint64_t>()) {
        throw DamageError(path + " is damaged: a checksum does not match");
    }
    unpack_from(sparse_index, run.record);
    unpack_from(sparse_index, run.stream.sparse_index);
    return run;
}

}  // namespace windrow::index
