#include "review/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "store/manifest.h"

namespace windrow {
namespace {

/// Binary, so that no transfer or editor mends its line ends, and no importer takes it for a load file.
constexpr std::string_view record_name = "windrow-export.bin";

struct Record {
    std::string prefix;
    uint64_t digits = 0;
    uint64_t next_number = 0;
    std::vector<HeldFamily> families;

    auto members() { return std::tie(prefix, digits, next_number, families); }
};

void put_in_order(std::vector<HeldFamily>& families) {
    std::ranges::sort(families);
    families.erase(std::unique(families.begin(), families.end()), families.end());
}

}  // namespace

HeldFamily describe_family(const Index& index, const Copies& copies, std::span<const RowRef> members) {
    const Item head = index.item(members[0]);
    const auto natives =
        std::ranges::count_if(members, [&](RowRef row) { return bool(index.item(row).digests.sha256); });
    return {head.id, load<Hash<16>>(hash128(pack(head.digests.sha256) + pack(natives)).data()),
            copies.key(members[0])};
}

History::History(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) read(folder);
    put_in_order(families_);
    for (const HeldFamily& family : families_) {
        if (family.key) keys_.push_back(family.key);
    }
    std::ranges::sort(keys_);
}

void History::read(const std::string& folder) {
    const std::string path = join_path(folder, record_name);
    if (!path_exists(path))
        throw Error(fmt::format("{} is not a whole export: it has no {}", folder, record_name));
    const std::string bytes = read_file(path);
    ByteReader in(bytes);
    if (bytes.size() <= 2 * sizeof(uint64_t)) throw DamageError(path + " is damaged");
    check_format_version(in.fixed<uint64_t>(), path);
    if (const auto checksum = in.fixed<uint64_t>(); checksum != hash64(in.rest()))
        throw DamageError(path + " is damaged");

    const auto record = unpack<Record>(in.rest());
    families_.insert(families_.end(), record.families.begin(), record.families.end());
    if (record.next_number < next_number) return;
    prefix = record.prefix;
    digits = record.digits;
    next_number = record.next_number;
}

bool History::holds(const HeldFamily& family, bool or_a_copy) const {
    const auto [first, last] =
        std::equal_range(families_.begin(), families_.end(), family,
                         [](const HeldFamily& a, const HeldFamily& b) { return a.id < b.id; });
    if (std::ranges::count(first, last, family.version, &HeldFamily::version) > 0) return true;
    // It was delivered with the same content, but more has been read out of it since.
    if (std::ranges::count(first, last, family.key, &HeldFamily::key) > 0) return false;
    return or_a_copy && std::ranges::binary_search(keys_, family.key);
}

void History::write(const std::string& folder, std::vector<HeldFamily> added) const {
    added.insert(added.end(), families_.begin(), families_.end());
    put_in_order(added);
    const std::string body = pack(Record{prefix, digits, next_number, std::move(added)});
    std::string bytes(bytes_of(uint64_t{format_version}));
    replace_file(join_path(folder, record_name), (bytes += bytes_of(hash64(body))) += body);
}

}  // namespace windrow
