#include "index/read/natives.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "model/url.h"

namespace windrow::index {
namespace {

/// Shares are cut by this many leading bits of a hash.
constexpr unsigned share_bits = 32;

std::string first_key_of_share(uint64_t number, uint64_t count) {
    if (number == count) return std::string(KeyRange::top);
    const auto first = static_cast<uint32_t>(((number << share_bits) + count - 1) / count);
    return native_key(bytes_of(__builtin_bswap32(first)));
}

}  // namespace

void write_sealed(const std::string& path, std::string_view bytes) {
    const std::string content = pack(format_version).append(bytes);
    replace_file(path, content + std::string(bytes_of(hash64(content))));
}

std::string read_sealed(const std::string& path) {
    std::string value;
    const auto unseal = [&](const std::string& bytes) {
        const std::string_view content = std::string_view(bytes).substr(0, bytes.size() - sizeof(uint64_t));
        if (bytes.size() <= sizeof(uint64_t) || !bytes.ends_with(bytes_of(hash64(content))))
            throw DamageError(path + " is damaged: its checksum does not match");
        ByteReader in(content);
        check_format_version(in.varint(), path);
        value = in.rest();
    };
    if (!await_file(path, std::nullopt, Patience::brief) || !read_latest(path, unseal))
        throw DamageError(path + " is missing");
    return value;
}

bool has_natives(const std::string& index) {
    return await_file(join_path(index, layout::native_list), std::nullopt, Patience::none) ||
           await_file(join_path(index, layout::natives), std::nullopt, Patience::none);
}

std::optional<NativeList> read_native_list(const std::string& index) {
    if (!has_natives(index)) return std::nullopt;
    return unpack<NativeList>(read_sealed(join_path(index, layout::native_list)));
}

void write_native_list(const std::string& index, const NativeList& list) {
    write_sealed(join_path(index, layout::native_list), pack(list));
}

std::string native_key(std::string_view sha256) {
    return std::string("n").append(sha256);
}

std::string pack_name(uint64_t pack) {
    return fmt::format("{:016x}.pack", pack);
}

KeyRange share_of_natives(uint64_t number, uint64_t count) {
    return {first_key_of_share(number, count), first_key_of_share(number + 1, count)};
}

uint64_t share_for(const Hash<32>& sha256, uint64_t count) {
    return __builtin_bswap32(load<uint32_t>(sha256.bytes().data())) * count >> share_bits;
}

void for_each_file_in_share(const Index& index, uint64_t number, uint64_t count,
                            const std::function<void(RowRef, const Item&)>& take) {
    uint64_t total = 0;
    for (const Segment& segment : index.segments()) total += segment.rows();
    const uint64_t begin = total * number / count;
    const uint64_t end = total * (number + 1) / count;
    uint64_t base = 0;
    for (RowRef at; base < end; base += index.segments()[at.segment++].rows()) {
        const uint64_t rows = std::min<uint64_t>(index.segments()[at.segment].rows(), end - base);
        for (uint64_t row = begin - std::min(begin, base); row < rows; ++row) {
            at.row = static_cast<uint32_t>(row);
            if (index.is_removed(at) || index.is_text_chunk(at)) continue;
            if (const Item item = index.item(at); !item.parent && item.digests.sha256) take(at, item);
        }
    }
}

Natives::Natives(const std::string& index, std::optional<NativeList> list)
    : index_(canonical_path(index)), list_(std::move(list)) {
    if (list_) tables_.resize(list_->tables.size());
}

void Natives::for_each(const KeyRange& range,
                       const std::function<void(const Hash<32>&, const NativePlace&)>& take) const {
    if (!list_) return;
    const std::vector<ShardRecord>& records = list_->tables;
    size_t number =
        std::ranges::upper_bound(records, range.first, {}, &ShardRecord::first_key) - records.begin();
    for (number -= number > 0 ? 1 : 0; number < records.size() && records[number].first_key < range.end;
         ++number) {
        if (!tables_[number]) tables_[number] = std::make_unique<Shard>(locate(index_, records[number].file));
        for (ShardCursor cursor(*tables_[number], range); cursor.next();) {
            take(ByteReader(std::string_view(cursor.key()).substr(1)).fixed<Hash<32>>(),
                 unpack<NativePlace>(cursor.posting().payload));
        }
    }
}

std::optional<NativePlace> Natives::find(const Hash<32>& sha256) const {
    std::optional<NativePlace> found;
    for_each(KeyRange::exactly(native_key(sha256.bytes())),
             [&](const Hash<32>&, const NativePlace& place) { found = place; });
    return found;
}

std::string Natives::locate_pack(uint64_t pack) const {
    return join_path(list().store.empty() ? join_path(index_, layout::natives) : list().store,
                     pack_name(pack));
}

std::string Natives::await_pack(uint64_t pack) const {
    std::string place = locate_pack(pack);
    if (!is_url(place) && awaited_packs_.insert(pack).second)
        await_file(place, std::nullopt, Patience::brief);
    return place;
}

std::string Natives::describe(const Hash<32>& sha256) const {
    const std::optional<NativePlace> place = find(sha256);
    return place ? fmt::format("{}#{}+{}", locate_pack(place->pack), place->offset, place->size)
                 : std::string();
}

}  // namespace windrow::index
