#include "index/format/columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "index/format/versions.h"
#include "index/format2/columns.h"

namespace windrow::index {
namespace {

constexpr std::string_view magic = "Windrow\n";
constexpr size_t checked_size = user_block_size - sizeof(uint64_t);

}  // namespace

std::string ColumnDirectory::encode(const std::vector<ColumnPlace>& places) {
    std::string block(magic);
    block += bytes_of(current_version(FileKind::columns));
    pack_into(block, places);
    if (block.size() > checked_size) throw Error("too many columns for an HDF5 user block");
    block.resize(checked_size);
    return block += bytes_of(hash64(block));
}

ColumnDirectory::ColumnDirectory(std::string_view start, uint64_t file_size, std::string path)
    : path_(std::move(path)) {
    if (start.size() < user_block_size || !start.starts_with(magic) ||
        hash64(start.substr(0, checked_size)) != load<uint64_t>(&start[checked_size])) {
        throw DamageError(path_ + " is damaged: its list of columns is wrong");
    }
    ByteReader in(start.substr(magic.size()));
    check_version(FileKind::columns, version_ = in.fixed<uint32_t>(), path_);
    if (version_ == 2) {
        places_ = format2::read_column_places(in);
    } else {
        unpack_from(in, places_);
    }
    for (const ColumnPlace& place : places_) {
        if (place.offset > file_size || place.size > file_size - place.offset) {
            throw DamageError(path_ + " is damaged: it is cut short");
        }
    }
}

const ColumnPlace* ColumnDirectory::find(std::string_view name) const {
    const auto place = std::ranges::find(places_, name, &ColumnPlace::name);
    return place == places_.end() ? nullptr : &*place;
}

const ColumnPlace& ColumnDirectory::require(std::string_view name) const {
    const ColumnPlace* place = find(name);
    if (place == nullptr) throw DamageError(fmt::format("{} is damaged: it has no column {}", path_, name));
    return *place;
}

ColumnDirectory read_column_directory(const File& file) {
    std::string start(user_block_size, '\0');
    start.resize(file.read_at(0, start));
    return {start, file.size(), file.path()};
}

}  // namespace windrow::index
