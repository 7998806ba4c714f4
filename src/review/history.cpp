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

struct Series {
    std::string prefix;
    uint64_t next_number = 0;

    auto members() { return std::tie(prefix, next_number); }
};

struct Record {
    std::string prefix;
    uint64_t digits = 0;
    uint64_t next_number = 0;
    std::vector<HeldFamily> families;
    std::vector<Series> earlier_series = {};

    auto members() { return std::tie(prefix, digits, next_number, families, earlier_series); }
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
    return {head.id, digest_of_bytes(head), copies.key(members[0]), static_cast<uint64_t>(natives)};
}

History::History(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) read(folder);
    put_in_order(families_);
    for (const HeldFamily& family : families_) {
        if (family.key) keys_.emplace_back(family.key, family.natives);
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

    auto record = unpack<Record>(in.rest());
    record.earlier_series.push_back({record.prefix, record.next_number});
    for (const Series& series : record.earlier_series)
        next_numbers_[series.prefix] = std::max(first_free(series.prefix), series.next_number);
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
    if (std::any_of(first, last, [&](const HeldFamily& held) {
            return held.version == family.version && held.natives >= family.natives;
        }))
        return true;
    const auto copy = std::ranges::lower_bound(keys_, std::pair(family.key, family.natives));
    return or_a_copy && copy != keys_.end() && copy->first == family.key;
}

uint64_t History::first_free(const std::string& its_prefix) const {
    const auto used = next_numbers_.find(its_prefix);
    return used == next_numbers_.end() ? 1 : used->second;
}

void History::write(const std::string& folder, std::vector<HeldFamily> added) const {
    added.insert(added.end(), families_.begin(), families_.end());
    put_in_order(added);
    Record record{prefix, digits, next_number, std::move(added)};
    for (const auto& [its_prefix, number] : next_numbers_)
        record.earlier_series.push_back({its_prefix, number});
    const std::string body = pack(record);
    std::string bytes(bytes_of(uint64_t{format_version}));
    replace_file(join_path(folder, record_name), (bytes += bytes_of(hash64(body))) += body);
}

}  // namespace windrow
