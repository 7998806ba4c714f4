#include "sort/sorter.h"

namespace windrow {
namespace {

struct SortKey {
    /// Eight bytes of the key, which compare as a number.
    uint64_t digits;
    uint32_t number;
};

uint64_t digits_at(std::string_view key, size_t depth) {
    if (key.size() <= depth) return 0;
    const uint64_t digits = __builtin_bswap64(load<uint64_t>(key.data() + depth));
    return digits & ~uint64_t{0} << (64 - 8 * std::min<size_t>(key.size() - depth, 8));
}

/// Sorts keys that share their first `depth` bytes, eight bytes at a time.
void sort_keys(const KeyTable& keys, SortKey* first, SortKey* last, size_t depth) {
    constexpr size_t deepest = 64;
    if (last - first < 4 || depth == deepest) {
        std::sort(first, last, [&](const SortKey& a, const SortKey& b) {
            return keys.key(a.number) < keys.key(b.number);
        });
        return;
    }
    for (SortKey* key = first; key != last; ++key) key->digits = digits_at(keys.key(key->number), depth);
    std::sort(first, last, [](const SortKey& a, const SortKey& b) { return a.digits < b.digits; });
    while (first != last) {
        SortKey* end =
            std::find_if(first, last, [&](const SortKey& key) { return key.digits != first->digits; });
        if (end - first > 1) sort_keys(keys, first, end, depth + 8);
        first = end;
    }
}

}  // namespace

void Sorter::add(std::string_view key, const Posting& posting) {
    padded_key_.assign(key).append(8, '\0');
    add(intern(HashedKey({padded_key_.data(), key.size()})), posting);
}

size_t Sorter::largest_stream_size() const {
    // A record's four numbers, less the four bytes that its first posting has in the log alone.
    constexpr size_t header = 3 + 5 + max_varint_size + 5 - 4;
    return log_.size() + keys_.key_bytes() + header * keys_.size();
}

size_t Sorter::peak_memory() const {
    const size_t kept = keys_.key_bytes() + 4 * keys_.size() + totals_.size_bytes() + log_.size();
    const size_t sorting = log_.size() + keys_.key_bytes() + (sizeof(SortKey) + 12) * keys_.size();
    // The table of keys is gone before the sorting starts, but it triples for a moment when it grows.
    return kept + std::max(sorting, 3 * keys_.slot_memory());
}

/// Writes every record's header. Returns, for each key, where its postings go.
HugeArray<uint32_t> Sorter::lay_out_records(SortedStream& stream) const {
    constexpr size_t samples_wanted = 1024;
    constexpr size_t lookahead = 8;
    HugeArray<SortKey> order;
    for (uint32_t number = 0; number < keys_.size(); ++number) order.push_back({0, number});
    sort_keys(keys_, order.begin(), order.end(), 0);

    HugeArray<uint32_t> places;
    places.resize(keys_.size());
    char* const start = stream.bytes.room_for(largest_stream_size() + 1);
    stream.bytes.resize(log_.size() / 2);
    stream.bytes.populate();
    char* out = start;
    std::vector<Sample>& samples = stream.guide.samples;
    const uint64_t sample_cost = merge_cost(keys_.size(), postings_, log_.size()) / samples_wanted;
    for (size_t at = 0; at < order.size(); ++at) {
        if (at + lookahead < order.size()) prefetch(order[at + lookahead].number);
        const uint32_t number = order[at].number;
        const std::string_view key = keys_.key(number);
        const Totals& totals = totals_[number];
        const uint64_t cost = merge_cost(1, totals.postings, totals.bytes);
        // A heavy key gets a sample of its own, so that its cost is laid at the right door.
        if (samples.empty() || samples.back().cost >= sample_cost || cost >= sample_cost) {
            samples.push_back({std::string(key), static_cast<uint64_t>(out - start)});
        }
        samples.back().cost += cost;
        out = std::copy(key.begin(), key.end(), write_varint(out, key.size()));
        out = write_varint(write_varint(write_varint(out, totals.postings), totals.weight), totals.bytes);
        places[number] = static_cast<uint32_t>(out - start);
        out += totals.bytes;
    }
    stream.guide.size = out - start;
    return places;
}

SortedStream Sorter::sort() && {
    keys_.freeze();
    SortedStream stream;
    const HugeArray<uint32_t> places = lay_out_records(stream);

    for (const char* in = log_.begin(); in != log_.end();) {
        uint32_t& place = places[load<uint32_t>(in)];
        const char* posting = in += sizeof(uint32_t);
        read_varint(in);
        read_varint(in);
        const uint64_t payload_size = read_varint(in);
        in += payload_size;
        std::memcpy(stream.bytes.data() + place, posting, in - posting);
        place += static_cast<uint32_t>(in - posting);
    }

    for (size_t page = 0; page < stream.guide.size; page += stream_page_size) {
        stream.guide.page_checksums.push_back(hash64(stream.view().substr(page, stream_page_size)));
    }
    *this = Sorter();
    return stream;
}

}  // namespace windrow
