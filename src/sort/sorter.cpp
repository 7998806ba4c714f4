#include "sort/sorter.h"

#include <array>
#include <utility>

#include "base/checksum.h"
#include "sort/key_order.h"

namespace windrow {
namespace {

constexpr size_t lookahead = 16;
constexpr size_t longest_queue = 128;

/// Lays records end to end, and samples them.
class RecordWriter {
  public:
    RecordWriter(SortedStream& stream, uint64_t total_cost)
        : samples_(stream.guide.samples),
          sample_cost_(total_cost / samples_wanted),
          start_(stream.bytes.data()),
          out_(start_) {}

    /// Writes a header, and returns where the record's postings go.
    char* add(std::string_view key, uint64_t postings, uint64_t weight, uint64_t bytes) {
        sample(key, merge_cost(1, postings, bytes));
        out_ = std::copy(key.begin(), key.end(), write_varint(out_, key.size()));
        out_ = write_varint(write_varint(write_varint(out_, postings), weight), bytes) + bytes;
        return out_ - bytes;
    }

    void copy(std::string_view key, std::string_view record, uint64_t posting_bytes) {
        sample(key, merge_cost(1, 1, posting_bytes));
        out_ = copy_bytes(record, out_);
    }

    uint64_t size() const { return out_ - start_; }

  private:
    static constexpr size_t samples_wanted = 1024;

    void sample(std::string_view key, uint64_t cost) {
        // A heavy key gets a sample of its own, so that its cost is laid at the right door.
        if (samples_.empty() || samples_.back().cost >= sample_cost_ || cost >= sample_cost_) [[unlikely]] {
            samples_.push_back({std::string(key), size()});
        }
        samples_.back().cost += cost;
    }

    std::vector<Sample>& samples_;
    uint64_t sample_cost_;
    char* start_;
    char* out_;
};

size_t varint_size(uint64_t value) {
    return (std::bit_width(value | 1) + 6) / 7;
}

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

/// Sorts records of one posting, and joins those that have the same key as it writes them.
class RareRecords {
  public:
    RareRecords(const HugeArray<char>& records, const HugeArray<SortKey>& order)
        : records_(records.data()), next_(order.begin()), end_(order.end()) {
        sort_keys(*this, order.begin(), order.end());
    }

    std::string_view key(uint32_t offset) const {
        const char* in = records_ + offset;
        const size_t size = read_varint(in);
        return {in, size};
    }

    void prefetch(uint32_t offset) const {
        fetch_soon(records_ + offset);
        fetch_soon(records_ + offset + 48);
    }

    void write_keys_below(std::string_view limit, RecordWriter& writer) {
        while (next_ != end_) {
            const SortKey* first = next_;
            const Parts record = parts(*first);
            if (record.key >= limit) return;
            do {
                if (static_cast<size_t>(end_ - next_) > lookahead) prefetch(number_of(next_[lookahead]));
            } while (++next_ != end_ && (*next_ ^ *first) >> 32 == 0 && key(number_of(*next_)) == record.key);

            if (next_ - first > 1) {
                write_joined(first, writer);
            } else {
                writer.copy(record.key, {records_ + number_of(*first), record.posting.end()},
                            record.posting.size());
            }
        }
    }

  private:
    struct Parts {
        std::string_view key;
        uint64_t weight;
        std::string_view posting;
    };

    Parts parts(SortKey record) const {
        const std::string_view its_key = key(number_of(record));
        const char* in = its_key.end() + 1;
        const uint64_t weight = read_varint(in);
        const size_t size = read_varint(in);
        return {its_key, weight, {in, size}};
    }

    void write_joined(const SortKey* first, RecordWriter& writer) const {
        const auto for_each_posting = [&](auto take) {
            uint64_t last_row = 0;
            for (const SortKey* each = first; each != next_; ++each) {
                const Parts record = parts(*each);
                const char* in = record.posting.data();
                const uint64_t row = read_varint(in);
                take(row - std::exchange(last_row, row), record.weight,
                     std::string_view(in, record.posting.end()));
            }
        };
        uint64_t total_weight = 0;
        uint64_t bytes = 0;
        for_each_posting([&](uint64_t step, uint64_t weight, std::string_view rest) {
            total_weight += weight;
            bytes += varint_size(step) + rest.size();
        });
        char* out = writer.add(key(number_of(*first)), next_ - first, total_weight, bytes);
        for_each_posting([&](uint64_t step, uint64_t, std::string_view rest) {
            out = std::copy(rest.begin(), rest.end(), write_varint(out, step));
        });
    }

    const char* records_;
    const SortKey* next_;
    const SortKey* end_;
};

}  // namespace

void Sorter::add(std::string_view key, const Posting& posting) {
    constexpr size_t most_bytes = size_t{64} << 10;
    char* out = queued_bytes_.room_for(key.size() + posting.payload.size() + copy_slack);
    out = copy_few(posting.payload, copy_bytes(key, out));
    queued_bytes_.resize(out - queued_bytes_.data());
    queue_.push_back({posting.weight, posting.row, key.size(), posting.payload.size()});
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

void Sorter::add_rare(std::string_view key, const Posting& posting) {
    const auto offset = static_cast<uint32_t>(rare_records_.size());
    const std::string_view payload = posting.payload;
    char* stored =
        write_varint(rare_records_.room_for(key.size() + payload.size() + 7 * max_varint_size), key.size());
    char* out = write_varint(write_varint(std::copy(key.begin(), key.end(), stored), 1), posting.weight);
    out = write_varint(out, varint_size(posting.row) + varint_size(posting.weight) +
                                varint_size(payload.size()) + payload.size());
    out = write_varint(write_varint(write_varint(out, posting.row), posting.weight), payload.size());
    rare_records_.resize(copy_few(payload, out) - rare_records_.data());
    rare_order_.push_back(make_sort_key({stored, key.size()}, 0, offset));
}

size_t Sorter::largest_stream_size() const {
    // A record's four numbers, less the four bytes that its first posting has in the log alone.
    constexpr size_t header = 3 + 5 + max_varint_size + 5 - 4;
    return log_.size() + keys_.key_bytes() + header * keys_.size() + rare_records_.size();
}

size_t Sorter::peak_memory() const {
    const size_t kept = keys_.entry_memory() + log_.size() + rare_records_.size() + rare_order_.size_bytes();
    const size_t sorting = largest_stream_size() + (sizeof(SortKey) + sizeof(uint32_t)) * keys_.size();
    // The table's slots are gone before the sorting starts, but they may double first.
    return kept + std::max(sorting, 2 * keys_.slot_memory());
}

/// Writes every record's header, and the rare ones whole. Returns, for each other key, where its postings go.
HugeArray<uint32_t> Sorter::lay_out_records(SortedStream& stream) const {
    HugeArray<SortKey> order;
    for (uint32_t number = 0; number < keys_.size(); ++number)
        order.push_back(make_sort_key(keys_.key(number), 0, number));
    sort_keys(keys_, order.begin(), order.end());
    RareRecords rare(rare_records_, rare_order_);

    HugeArray<uint32_t> places;
    places.resize(keys_.size());
    stream.bytes.room_for(largest_stream_size() + copy_slack);
    stream.bytes.resize((log_.size() + rare_records_.size()) / 2);
    stream.bytes.populate();
    // A rare record's posting is about a quarter of it.
    RecordWriter writer(stream, merge_cost(keys_.size() + rare_order_.size(), postings_ + rare_order_.size(),
                                           log_.size() + rare_records_.size() / 4));
    for (size_t at = 0; at < order.size(); ++at) {
        if (at + lookahead < order.size()) {
            keys_.prefetch(number_of(order[at + lookahead]));
            fetch_soon(keys_.key(number_of(order[at + lookahead / 2])).data());
        }
        const uint32_t number = number_of(order[at]);
        const std::string_view key = keys_.key(number);
        const KeyTable::Totals& totals = keys_.totals(number);
        rare.write_keys_below(key, writer);
        places[number] = static_cast<uint32_t>(writer.add(key, totals.postings, totals.weight, totals.bytes) -
                                               stream.bytes.data());
    }
    rare.write_keys_below(KeyRange::top, writer);
    stream.guide.size = writer.size();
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
    for (size_t page = 0; page < stream.guide.size; page += stream_page_size) {
        stream.guide.page_checksums.push_back(hash64(stream.view().substr(page, stream_page_size)));
    }
    *this = Sorter();
    return stream;
}

}  // namespace windrow
