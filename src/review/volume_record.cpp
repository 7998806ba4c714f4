#include "review/volume_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "index/format/versions.h"

namespace windrow::review {
namespace {

constexpr std::string_view old_record_name = "windrow-export.bin";

/// A file is the format's version, a checksum and the body.
std::string read_body(const std::string& path) {
    const std::string bytes = read_file(path);
    ByteReader in(bytes);
    if (bytes.size() <= 2 * sizeof(uint64_t)) throw DamageError(path + " is damaged");
    index::check_version(index::FileKind::delivery, in.fixed<uint64_t>(), path);
    if (const auto checksum = in.fixed<uint64_t>(); checksum != hash64(in.rest()))
        throw DamageError(path + " is damaged");
    return std::string(in.rest());
}

/// Returns the checksum.
uint64_t write_body(const std::string& path, const std::string& body) {
    const uint64_t checksum = hash64(body);
    std::string bytes(bytes_of(uint64_t{index::current_version(index::FileKind::delivery)}));
    replace_file(path, (bytes += bytes_of(checksum)) += body);
    return checksum;
}

}  // namespace

FamilyRecord describe_family(const index::Index& index, const search::Copies& copies,
                             std::span<const RowRef> members) {
    const Item head = index.item(members[0]);
    const auto natives =
        std::ranges::count_if(members, [&](RowRef row) { return bool(index.item(row).digests.sha256); });
    return {head.id, analysis::digest_of_bytes(head), copies.key(members[0]), static_cast<uint64_t>(natives)};
}

std::string volume_record_path(const std::string& folder) {
    return folder + ".export.bin";
}

std::string screen_record_path(const std::string& folder) {
    return folder + ".screen.bin";
}

std::string withheld_list_path(const std::string& folder) {
    return folder + ".withheld.csv";
}

bool has_old_volume_record(const std::string& folder) {
    return await_file(join_path(folder, old_record_name), std::nullopt, Patience::none);
}

VolumeRecord read_volume_record(const std::string& folder) {
    if (!await_file(folder, std::nullopt, Patience::none))
        throw Error(folder + " is not a whole export: there is no such folder");
    const std::string path =
        has_old_volume_record(folder) ? join_path(folder, old_record_name) : volume_record_path(folder);
    if (!await_file(path, std::nullopt, Patience::none))
        throw Error(fmt::format("{} is not a whole export: {} is missing", folder, path));
    const std::string body = read_body(path);
    ByteReader in(body);
    VolumeRecord record;
    unpack_from(in, record);
    if (!in.done()) unpack_from(in, record.extension);
    record.checksum = hash64(body);
    return record;
}

uint64_t write_volume_record(const std::string& path, const VolumeRecord& record) {
    return write_body(path, pack(record) + pack(record.extension));
}

ScreenRecord read_screen_record(const std::string& path) {
    return unpack<ScreenRecord>(read_body(path));
}

void write_screen_record(const std::string& path, const ScreenRecord& record) {
    write_body(path, pack(record));
}

}  // namespace windrow::review
