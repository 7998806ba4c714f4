#include "extract/identify/known_set.h"

#include <algorithm>
#include <cstddef>

#include "base/checksum.h"
#include "base/error.h"

namespace windrow::extract {

using namespace known;

Entry known::entry_for(std::string_view digest) {
    return load<Entry>(hash128(digest).data());
}

uint64_t Footer::compute_checksum() const {
    return hash64(bytes_of(*this).substr(0, offsetof(Footer, checksum)));
}

KnownSet::KnownSet(const std::string& path) : file_(path), footer_() {
    std::string_view bytes = file_.bytes();
    if (!bytes.starts_with(magic))
        throw Error(path + " is not a set of known files; make one of it with `windrow known`");
    bytes.remove_prefix(magic.size());
    if (bytes.size() >= sizeof footer_)
        std::memcpy(&footer_, bytes.data() + bytes.size() - sizeof footer_, sizeof footer_);
    if (footer_.checksum != footer_.compute_checksum() || !std::ranges::is_sorted(footer_.starts) ||
        size() > bytes.size() || bytes.size() != size() * (tag_size + rest_size) + sizeof footer_)
        throw DamageError(path + " is damaged or cut short; make it again with `windrow known`");
}

KnownSet::Bucket KnownSet::bucket(size_t number) const {
    constexpr size_t in_partition = buckets / partitions;
    const uint64_t first = footer_.starts[number / in_partition * in_partition];
    const uint64_t count = footer_.starts[(number / in_partition + 1) * in_partition] - first;
    const uint64_t before = footer_.starts[number] - first;
    const char* partition = file_.bytes().data() + magic.size() + first * (tag_size + rest_size);
    return {partition + before * tag_size, partition + count * tag_size + before * rest_size,
            footer_.starts[number + 1] - footer_.starts[number]};
}

bool KnownSet::contains(std::string_view digest) const {
    if ((footer_.digest_sizes >> digest.size() & 1) == 0) return false;
    const Entry entry = entry_for(digest);
    const Bucket found = bucket(bucket_of(entry));
    const auto number_in = [](const char* bytes) { return __builtin_bswap16(load<uint16_t>(bytes)); };
    const auto tag_at = [&](uint64_t place) { return number_in(found.tags + place * tag_size); };
    const uint16_t tag = number_in(&entry.bytes()[2]);
    // The tags are evenly spread, so this guess is within a cache line or so.
    uint64_t place = found.size * tag >> 16;
    while (place > 0 && tag_at(place - 1) >= tag) --place;
    for (; place < found.size && tag_at(place) <= tag; ++place) {
        if (tag_at(place) == tag && entry.bytes().ends_with({found.rests + place * rest_size, rest_size}))
            return true;
    }
    return false;
}

bool KnownSet::contains(const Digests& digests) const {
    return digests.sha256 && (contains(digests.sha256.bytes()) || contains(digests.sha1.bytes()) ||
                              contains(digests.md5.bytes()));
}

void KnownSet::for_each_entry(const std::function<void(const Entry&)>& take) const {
    for (size_t number = 0; number < buckets; ++number) {
        const Bucket each = bucket(number);
        Entry entry{{static_cast<unsigned char>(number / 256), static_cast<unsigned char>(number % 256)}};
        for (uint64_t place = 0; place < each.size; ++place) {
            std::memcpy(&entry.value[2], each.tags + place * tag_size, tag_size);
            std::memcpy(&entry.value[2 + tag_size], each.rests + place * rest_size, rest_size);
            take(entry);
        }
    }
}

std::unique_ptr<const KnownSet> open_known_set(const std::string& path) {
    return path.empty() ? nullptr : std::make_unique<const KnownSet>(path);
}

}  // namespace windrow::extract
