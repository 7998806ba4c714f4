#include "index/sort/sorter.h"

#include <array>
#include <utility>

#include "base/checksum.h"
#include "index/sort/key_order.h"

namespace windrow::index {
namespace {

constexpr size_t lookahead = 16;
constexpr size_t longest_queue = 128;

uint32_t posting_size(const char* posting) {
    const char* in = posting;
    read_varint(in);
    read_varint(in);
    const uint64_t payload_size = read_varint(in);
    return static_cast<uint32_t>(in - posting + payload_size);
}

/// Without a branch for each size of a short posting. It reads sixteen bytes at both places.
void copy_exactly(std::string_view bytes, char* out) {
    constexpr ByteVector places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    if (bytes.size() > sizeof places) {
        copy_bytes(bytes, out);
        return;
    }
    const ByteVector is_copied = places < static_cast<signed char>(bytes.size());
    store(out, (load<ByteVector>(bytes.data()) & is_copied) | (load<ByteVector>(out) & ~is_copied));
}

}  // namespace

void Sorter::add(std::string_view key, const Posting& posting) {
    enqueue(copy_bytes(key, room_in_queue(key.size(), posting)), key.size(), posting);
}

void Sorter::add(PaddedView key, const Posting& posting) {
    enqueue(key.copy_to(room_in_queue(key.size(), posting)), key.size(), posting);
}

inline char* Sorter::room_in_queue(size_t key_size, const Posting& posting) {
    return queued_bytes_.room_for(key_size + posting.payload.size() + padding);
}

inline void Sorter::enqueue(char* key_end, size_t key_size, const Posting& posting) {
    constexpr size_t most_bytes = size_t{64} << 10;
    queued_bytes_.extend(copy_few(posting.payload, key_end) - queued_bytes_.end());
    queue_.push_back({posting.weight, posting.row, key_size, posting.payload.size()});
    if (queue_.size() == longest_queue || queued_bytes_.size() > most_bytes) add_queued();
}

void Sorter::add_queued() {
    std::vector<Queued> queue = std::exchange(queue_, {});
    std::array<HashedKey, longest_queue> keys;
    const char* in = queued_bytes_.data();
    for (size_t at = 0; at < queue.size(); ++at) {
        prefetch_slot(keys[at] = HashedKey(std::string_view(in, queue[at].key_size)));
        in += queue[at].key_size + queue[at].payload_size;
    }
    for (size_t at = 0; at < queue.size(); ++at) prefetch_entry(keys[at]);
    for (size_t at = 0; at < queue.size(); ++at) keys_.prefetch_bytes(keys[at]);
    in = queued_bytes_.data();
    for (size_t at = 0; at < queue.size(); ++at) {
        const Queued& each = queue[at];
        add(intern(keys[at]), {each.row, each.weight, {in + each.key_size, each.payload_size}});
        in += each.key_size + each.payload_size;
    }
    queued_bytes_.resize(0);
    queue.clear();
    queue_ = std::move(queue);
}

size_t Sorter::largest_stream_size() const {
    // A record's four numbers, less the four bytes that its first posting has in the log alone.
    constexpr size_t header = 3 + 5 + max_varint_size + 5 - 4;
    return log_.size() + keys_.key_bytes() + header * keys_.size() + rare_.record_bytes();
}

size_t Sorter::peak_memory() const {
    const size_t kept = keys_.entry_memory() + log_.size() + rare_.peak_memory();
    const size_t sorting = largest_stream_size() + (sizeof(SortKey) + sizeof(uint32_t)) * keys_.size();
    // The table's slots are gone before the sorting starts, but they may double first.
    return kept + std::max(sorting, 2 * keys_.slot_memory());
}

/// Writes every record's header, and the rare ones whole. Returns, for each other key, where its postings go.
HugeArray<uint32_t> Sorter::lay_out_records(SortedStream& stream) {
    HugeArray<SortKey> order;
    for (uint32_t number = 0; number < keys_.size(); ++number)
        order.push_back(make_sort_key(keys_.key(number), 0, number));
    sort_keys(keys_, order.begin(), order.end());

    HugeArray<uint32_t> places;
    places.resize(keys_.size());
    stream.bytes.room_for(largest_stream_size() + padding);
    stream.bytes.resize((log_.size() + rare_.record_bytes()) / 2);
    stream.bytes.populate();
    // A rare record's posting is about a quarter of it.
    RecordWriter writer(stream.bytes.data(), stream.sparse_index.samples,
                        merge_cost(keys_.size() + rare_.count(), postings_ + rare_.count(),
                                   log_.size() + rare_.record_bytes() / 4));
    for (size_t at = 0; at < order.size(); ++at) {
        if (at + lookahead < order.size()) {
            keys_.prefetch(number_of(order[at + lookahead]));
            fetch_soon(keys_.key(number_of(order[at + lookahead / 2])).data());
        }
        const uint32_t number = number_of(order[at]);
        const std::string_view key = keys_.key(number);
        const KeyTable::Totals& totals = keys_.totals(number);
        rare_.write_below(key, writer);
        places[number] = static_cast<uint32_t>(writer.add(key, totals.postings, totals.weight, totals.bytes) -
                                               stream.bytes.data());
    }
    rare_.write_below(KeyRange::top, writer);
    stream.sparse_index.size = writer.size();
    return places;
}

void Sorter::place_postings(const HugeArray<uint32_t>& places, char* stream) const {
    struct Move {
        const char* from;
        uint32_t size;
        /// The key's number, and then the place.
        uint32_t to;
    };
    std::array<Move, 128> batch;
    for (const char* in = log_.begin(), *end = log_.end(); in != end;) {
        size_t count = 0;
        for (; count < batch.size() && in != end; in += batch[count++].size) {
            const auto head = load<uint32_t>(in);
            in += sizeof head;
            const uint32_t stated = head & unstated_size;
            batch[count] = {in, stated == unstated_size ? posting_size(in) : stated, head >> size_bits};
            fetch_soon(&places[batch[count].to]);
        }
        for (Move& move : std::span(batch).first(count)) {
            move.to = std::exchange(places[move.to], places[move.to] + move.size);
            fetch_soon(stream + move.to);
            fetch_soon(stream + move.to + sizeof(ByteVector) - 1);
        }
        for (const Move& move : std::span(batch).first(count))
            copy_exactly({move.from, move.size}, stream + move.to);
    }
}

SortedStream Sorter::sort() && {
    add_queued();
    keys_.freeze();
    SortedStream stream;
    const HugeArray<uint32_t> places = lay_out_records(stream);
    place_postings(places, stream.bytes.data());
    for (size_t page = 0; page < stream.sparse_index.size; page += stream_page_size) {
        stream.sparse_index.page_checksums.push_back(hash64(stream.view().substr(page, stream_page_size)));
    }
    *this = Sorter();
    return stream;
}

}  // namespace windrow::index
