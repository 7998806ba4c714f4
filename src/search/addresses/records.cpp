#include "search/addresses/records.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/keys/address_keys.h"
#include "analysis/words/folding.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/utf8.h"
#include "model/schema.h"

// Hits are sorted by their item and a stretch of its lines, and then within each stretch.
namespace windrow::search {
namespace {

constexpr size_t sort_memory = size_t{96} << 20;
constexpr unsigned stretch_bits = 12;

/// For each row, the start of a key that sorts as its item is to be listed.
class ItemKeys {
  public:
    explicit ItemKeys(const index::Index& index) : index_(index) {}

    const std::string& of(RowRef row) {
        constexpr size_t most_kept = 1 << 16;
        if (keys_.size() == most_kept) keys_.clear();
        std::string& key = keys_[uint64_t{row.segment} << 32 | row.row];
        if (key.empty()) {
            const Item item = index_.heading(row);
            (((((key += '\0') += item.source) += '\0') += item.path) += '\0') += item.id.bytes();
        }
        return key;
    }

  private:
    const index::Index& index_;
    std::unordered_map<uint64_t, std::string> keys_;
};

/// The records of one stretch of lines.
class Stretch {
  public:
    explicit Stretch(const index::Index& index) : index_(index) {}

    const std::vector<Record>& read(index::Merger& merger) {
        records_.clear();
        size_t room = size_t{1} << 16;
        merger.for_each_posting([&](const index::Posting& posting) {
            Record& record = records_.emplace_back(Record{.number = posting.weight});
            ByteReader in(posting.payload);
            record.pattern = in.varint();
            unpack_from(in, record.row);
            record.offset = in.varint();
            record.address = in.rest();
            if (records_.size() == 1 && index_.id(record.row) != item_.id) load_item(record.row);
            // One line may hold any number of addresses.
            if (records_.size() == room) room = std::max(room, 2 * keep_first_of_each());
        });
        keep_first_of_each();
        return records_;
    }

    const Item& item() const { return item_; }

  private:
    void load_item(RowRef row) {
        item_ = index_.item(index_.is_text_chunk(row) ? index_.require(index_.id(row)) : row);
        part_numbers_.clear();
    }

    uint64_t part_number(RowRef row) {
        if (part_numbers_.empty()) {
            index_.for_each_entry(
                KeyRange::exactly(analysis::make_key(analysis::Space::parts, item_.id.bytes())),
                [&](const std::string&, RowRef part, const index::Posting& posting) {
                    part_numbers_[part] = posting.weight;
                });
        }
        return part_numbers_[row];
    }

    size_t keep_first_of_each() {
        const auto name = [](const Record& record) { return std::pair(record.number, record.pattern); };
        std::ranges::sort(records_, [&](const Record& a, const Record& b) {
            if (name(a) != name(b)) return name(a) < name(b);
            return a.row == b.row ? a.offset < b.offset : part_number(a.row) < part_number(b.row);
        });
        const auto are_same = [&](const Record& a, const Record& b) { return name(a) == name(b); };
        records_.erase(std::unique(records_.begin(), records_.end(), are_same), records_.end());
        return records_.size();
    }

    const index::Index& index_;
    Item item_;
    std::map<RowRef, uint64_t> part_numbers_;
    std::vector<Record> records_;
};

/// For an index in object storage, fetches at once the items and text of the first records in a range.
void prefetch_records(const index::Index& index, const KeyRange& keys) {
    constexpr size_t most_in_segment = 64;
    const index::Folder& folder = index.storage();
    folder.prefetch(index.segment_count(), [&](size_t number) {
        const auto segment = static_cast<uint32_t>(number);
        std::vector<std::pair<RowRef, uint64_t>> places;
        for (index::EntryCursor entry = index.entries(segment, keys);
             places.size() < most_in_segment && entry.next();) {
            places.emplace_back(RowRef{segment, entry.posting().row},
                                unpack<analysis::AddressPlace>(entry.posting().payload).offset);
        }
        folder.prefetch(places.size(), [&](size_t at) {
            const RowRef row = places[at].first;
            const auto read_byte = [&](uint64_t offset) {
                if (index.schema().text) index.document(row, offset, offset + 1);
            };
            folder.prefetch_each([&] { index.prefetch_item(row); }, [&] { read_byte(0); },
                                 [&] { read_byte(places[at].second); });
        });
    });
}

}  // namespace

bool may_fit_other_domains(std::string_view pattern, const analysis::KeptDomains& domains) {
    if (domains.keeps_all()) return false;
    const size_t sign = pattern.rfind('@');
    if (sign == std::string_view::npos || pattern.ends_with('*')) return true;
    pattern.remove_prefix(sign + 1);
    return !domains.is_listed(
        analysis::fold_case(escape_stray_bytes(pattern.substr(0, pattern.find_first_of(">' ")))));
}

void require_addresses(const index::Index& index) {
    if (!index.schema().addresses)
        throw Error(index.folder() + " has no address index, as its job set index.addresses = false");
}

RecordFinder::RecordFinder(const index::Index& index, std::function<void()> poll)
    : index_(index), poll_(std::move(poll)), ranges_(sort_memory) {
    require_addresses(index);
}

void RecordFinder::add(const AddressPattern& pattern) {
    for (const KeyRange& range : pattern) ranges_.add(range.first, patterns_, range.end);
    ++patterns_;
}

/// In key order, so that many patterns take one pass through each table.
void RecordFinder::collect(index::SpillingSorter& hits) {
    constexpr uint64_t hits_between_polls = 1 << 14;
    const bool has_text = index_.schema().text;
    ItemKeys items(index_);
    std::string key;
    std::string hit;
    uint64_t count = 0;
    for (index::Merger ranges = ranges_.merge(); ranges.next_key();) {
        ranges.for_each_posting([&](const index::Posting& range) {
            const KeyRange keys{std::string(ranges.key()), std::string(range.payload)};
            prefetch_records(index_, keys);
            index_.for_each_entry(
                keys, [&](const std::string& entry_key, RowRef row, const index::Posting& posting) {
                    if (poll_ && ++count % hits_between_polls == 0) poll_();
                    hit.clear();
                    pack_into(hit, range.weight);
                    pack_into(hit, row);
                    pack_into(hit, unpack<analysis::AddressPlace>(posting.payload).offset);
                    if (!has_text) hit += analysis::address_of_entry(entry_key, posting.payload);
                    (key = items.of(row)) += bytes_of(__builtin_bswap64(posting.weight >> stretch_bits));
                    hits.add(key, posting.weight, hit);
                });
        });
    }
}

void RecordFinder::for_each(const std::function<bool(const Item&, const Record&)>& take) {
    index::SpillingSorter hits(sort_memory);
    collect(hits);
    Stretch stretch(index_);
    for (index::Merger merger = hits.merge(); merger.next_key();) {
        if (poll_) poll_();
        for (const Record& record : stretch.read(merger)) {
            if (!take(stretch.item(), record)) return;
        }
    }
}

}  // namespace windrow::search
