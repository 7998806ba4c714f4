#include "index/read/natives.h"

#include <fmt/core.h>

#include <algorithm>

#include "index/format/record_file.h"
#include "model/produced_files.h"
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

bool has_natives(const Folder& index) {
    return index.has(layout::native_list) || index.has(layout::natives);
}

std::optional<NativeList> read_native_list(const Folder& index) {
    if (!has_natives(index)) return std::nullopt;
    const std::string path = index.path_of(layout::native_list);
    if (index.remote() == nullptr) return require_record_file<NativeList>(FileKind::native_list, path);
    std::optional<NativeList> list =
        read_record_file<NativeList>(FileKind::native_list, index, layout::native_list);
    if (!list) throw DamageError(path + " is missing");
    return list;
}

void write_native_list(const std::string& index, const NativeList& list) {
    write_record_file(FileKind::native_list, join_path(index, layout::native_list), list);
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
            const Item item = index.item(at);
            if (!item.parent && item.digests.sha256) take(at, item);
            if (!is_produced(item)) continue;
            for (const Item& file : native_and_pages_of(item)) take(at, file);
        }
    }
}

Natives::Natives(const Folder& index, std::optional<NativeList> list)
    : index_(index.remote() != nullptr ? index : canonical_path(index.path())),
      list_(std::move(list)),
      table_(index_, list_ ? list_->tables : std::vector<ShardRecord>()) {}

void Natives::for_each(const KeyRange& range,
                       const std::function<void(const Hash<32>&, const NativePlace&)>& take) const {
    table_.for_each(range, [&](std::string_view key, const Posting& posting) {
        take(ByteReader(key.substr(1)).fixed<Hash<32>>(), unpack<NativePlace>(posting.payload));
    });
}

std::optional<NativePlace> Natives::find(const Hash<32>& sha256) const {
    std::optional<NativePlace> found;
    for_each(KeyRange::exactly(native_key(sha256.bytes())),
             [&](const Hash<32>&, const NativePlace& place) { found = place; });
    return found;
}

std::string Natives::locate_pack(uint64_t pack) const {
    return join_path(list().store.empty() ? index_.path_of(layout::natives) : list().store, pack_name(pack));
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
