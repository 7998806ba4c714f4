#include "index/write/hdf5/column_file.h"

#include <fcntl.h>
#include <hdf5.h>

#include <array>
#include <bit>
#include <cerrno>

#include "base/error.h"

namespace windrow::index {
namespace {

/// What a direct write must be aligned to on any usual disk.
constexpr size_t disk_block = 4096;
/// Columns of this size start on a block, and are written in such steps.
constexpr size_t write_step = size_t{256} << 10;

/// Makes every HDF5 call's failure an exception that names the file.
class Checker {
  public:
    explicit Checker(const std::string& path) : path_(path) { errno = 0; }

    template <class Result>
    Result operator()(Result result) const {
        if (result >= 0) return result;
        if (errno == 0) errno = EIO;
        throw SystemError("write", path_);
    }

  private:
    const std::string& path_;
};

class Handle {
  public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { H5Idec_ref(id_); }

    operator hid_t() const { return id_; }

  private:
    hid_t id_;
};

hid_t make_type(const Column& column, const Checker& check) {
    if (column.is_real) return check(H5Tcopy(H5T_IEEE_F64LE));
    if (column.labels.empty()) {
        const std::array integers = {H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE};
        return check(H5Tcopy(integers.at(std::countr_zero(column.element_size))));
    }
    const hid_t type = check(H5Tenum_create(H5T_STD_U8LE));
    uint8_t value = 0;
    for (const std::string_view label : column.labels) {
        check(H5Tenum_insert(type, std::string(label).c_str(), &value));
        ++value;
    }
    return type;
}

ColumnPlace allocate(hid_t file, const Column& column, const Checker& check) {
    const std::array<hsize_t, 2> shape = {
        column.size() / column.element_size / std::max<size_t>(column.width, 1), column.width};
    const Handle space(check(H5Screate_simple(column.width > 0 ? 2 : 1, shape.data(), nullptr)));
    const Handle type(make_type(column, check));
    const Handle creation(check(H5Pcreate(H5P_DATASET_CREATE)));
    check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    check(H5Pset_obj_track_times(creation, false));
    const Handle dataset(
        check(H5Dcreate2(file, column.name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT)));
    if (column.size() == 0) return {column.name, 0, 0, column.element_size};
    return {column.name, static_cast<uint64_t>(check(static_cast<int64_t>(H5Dget_offset(dataset)))),
            column.size(), column.element_size};
}

std::vector<ColumnPlace> lay_out(const std::string& path, const std::vector<Column>& columns) {
    // After a failed write, the library's own clean-up at exit can crash.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const Checker check(path);
    const Handle creation(check(H5Pcreate(H5P_FILE_CREATE)));
    check(H5Pset_userblock(creation, user_block_size));
    const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)));
    // The file is written once by one process, and network file systems may refuse a lock.
    check(H5Pset_file_locking(access, false, true));
    check(H5Pset_alignment(access, write_step, disk_block));
    const hid_t file = check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));

    std::vector<ColumnPlace> places;
    places.reserve(columns.size());
    for (const Column& column : columns) places.push_back(allocate(file, column, check));
    // Closing alone does not report a full disk.
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    check(H5Fclose(file));
    return places;
}

void write_bytes(const File& file, uint64_t offset, std::string_view bytes, bool is_uncached) {
    const size_t step = is_uncached ? 64 * write_step : write_step;
    while (bytes.size() > write_step) {
        const std::string_view piece =
            bytes.substr(0, std::min(step, bytes.size() / disk_block * disk_block));
        is_uncached ? file.write_directly(offset, piece) : file.write_behind(offset, piece);
        bytes.remove_prefix(piece.size());
        offset += piece.size();
    }
    file.write_at(offset, bytes);
}

}  // namespace

void write_column_file(const std::string& path, const std::vector<Column>& columns) {
    // HDF5 lays the file out. Writing the data here lets the disk start early, and reports every failure.
    const std::vector<ColumnPlace> places = lay_out(path, columns);
    File file = File::open(path, O_WRONLY);
    for (size_t number = 0; number < columns.size(); ++number) {
        const Column& column = columns[number];
        uint64_t offset = places[number].offset;
        const auto write = [&](std::string_view bytes) {
            write_bytes(file, offset, bytes, column.is_uncached);
            offset += bytes.size();
        };
        column.produce ? column.produce(write) : write(column.bytes);
    }
    file.write_at(0, ColumnDirectory::encode(places));
    file.finish();
}

}  // namespace windrow::index
