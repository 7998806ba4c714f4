#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <vector>

#include "analysis/keys/address_entries.h"
#include "analysis/keys/cull_keys.h"
#include "analysis/keys/facts.h"
#include "analysis/keys/hash_keys.h"
#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "index/postings/segment_postings.h"
#include "index/read/row_reader.h"
#include "index/verify/verify.h"

// Each fact about a row has a hash. The text adds them up and the indexes take them away, in any order.
namespace windrow::index {
namespace {

uint64_t fact(std::string_view key, uint64_t number, std::string_view payload = {}) {
    return hash64(key, payload.empty() ? number : hash64(payload, number));
}

/// For a term's hash, at a position or for 0 as a mere occurrence. A word is hashed once for both.
uint64_t occurrence(uint64_t term, uint64_t position) {
    const __uint128_t product = __uint128_t{term} * (term + 2 * position + 1);
    return static_cast<uint64_t>(product >> 64 ^ product);
}

uint64_t value_fact(std::string_view where, uint8_t slot, double value) {
    // Adding zero turns -0 into 0, which Xapian does not tell apart.
    return fact(where, std::bit_cast<uint64_t>(value + 0.0), bytes_of(slot));
}

/// Checks a range of one segment's rows.
class RowChecker {
  public:
    RowChecker(const Index& index, RowRef first, uint32_t end)
        : index_(index),
          schema_(index.schema()),
          segment_(index.segments()[first.segment]),
          first_(first),
          end_(end),
          sums_(end - first.row) {}

    void run(const ReportProblem& report) {
        for (RowRef at = first_; at.row < end_; ++at.row) sum(at.row) = add_up(at);
        subtract_terms();
        subtract_values();
        subtract_entries(
            {analysis::make_key(analysis::Space::address), analysis::make_key(analysis::Space::id)});
        subtract_entries(KeyRange::starting_with(analysis::make_key(analysis::CullKey::copy)));
        for (const auto digest : {analysis::HashKey::md5, analysis::HashKey::sha1, analysis::HashKey::sha256})
            subtract_entries(KeyRange::starting_with(analysis::make_key(digest)));
        for (RowRef at = first_; at.row < end_; ++at.row) {
            if (sum(at.row) == 0) continue;
            const Item item = index_.item(at);
            report(
                fmt::format("item {} ({}) is not indexed as its stored text says", item.id.hex(), item.path));
        }
    }

  private:
    uint64_t& sum(uint32_t row) { return sums_[row - first_.row]; }
    bool has(uint32_t row) const { return row >= first_.row && row < end_; }

    uint64_t add_up(RowRef row) {
        const std::string document = index_.document(row);
        uint64_t total = 0;
        uint64_t length = 0;
        analysis::for_each_word(
            document, schema_, [&](const analysis::WordScanner& scanner, const Span&, uint32_t position) {
                const std::string_view word = scanner.word();
                const uint64_t term = word.size() > analysis::longest_plain_term
                                          ? hash64(analysis::shorten_term(word))
                                          : hash64(word);
                total += occurrence(term, 0) + (schema_.positions ? occurrence(term, position) : 0);
                ++length;
            });
        const Item item = index_.item(row);
        facts_.read({item, index_.is_text_chunk(row), document});
        for (const std::string_view term : facts_.terms()) total += occurrence(hash64(term), 0);
        for (const auto& [slot, value] : facts_.values())
            total += value_fact("catalog", slot, value) + value_fact("xapian", slot, value);
        addresses_.for_each(document, [&](PaddedView key, uint64_t line, std::string_view payload) {
            total += fact(key, line, payload);
        });
        const Hash<16> fingerprint = index_.fingerprint(row).content;
        const auto add_key = [&](const std::string& key) { total += fact(key, 0); };
        if (fingerprint) add_key(analysis::copy_key(fingerprint));
        if (!index_.is_text_chunk(row))
            analysis::for_each_digest_key(schema_, item.digests, fingerprint, add_key);
        return total + fact("length", length) - fact("length", index_.words(row));
    }

    void subtract_terms() {
        const SegmentPostings& postings = segment_.postings();
        for (EntryCursor entry(segment_, {"\x01", analysis::make_key(analysis::Space::address)});
             entry.next();) {
            PostingList list = postings.postings_of(entry.key());
            const uint64_t term = hash64(entry.key());
            std::optional<PositionReader> positions;
            for (list.skip_to(first_.row); list.row() < end_; list.next()) {
                uint64_t& total = sum(list.row());
                total -= occurrence(term, 0) * std::max(list.count(), 1U);
                if (!schema_.positions || list.count() == 0) continue;
                if (!positions) positions.emplace(postings, entry.key());
                for (const uint32_t position : positions->read(list)) total -= occurrence(term, position);
            }
        }
    }

    void subtract_values() {
        RowReader catalog(segment_);
        for (const uint8_t slot : value_slots(schema_)) {
            segment_.postings().for_each_value(slot, [&](uint32_t row, double value) {
                if (has(row)) sum(row) -= value_fact("xapian", slot, value);
            });
            for (uint32_t row = first_.row; row < end_; ++row) {
                if (const double value = catalog.value(slot, row); !std::isnan(value))
                    sum(row) -= value_fact("catalog", slot, value);
            }
        }
    }

    void subtract_entries(const KeyRange& keys) {
        for (EntryCursor entry(segment_, keys); entry.next();) {
            const Posting& posting = entry.posting();
            if (has(posting.row)) sum(posting.row) -= fact(entry.key(), posting.weight, posting.payload);
        }
    }

    const Index& index_;
    const Schema& schema_;
    const Segment& segment_;
    RowRef first_;
    uint32_t end_;
    std::vector<uint64_t> sums_;
    analysis::Facts facts_{schema_};
    analysis::AddressEntries addresses_{schema_};
};

}  // namespace

void check_postings(const Index& index, size_t share, size_t shares, const ReportProblem& report) {
    // A share is a range of the text of all segments, so few shares have to walk each segment's terms.
    const auto text_before = [](const Segment& segment, uint32_t row) {
        uint64_t bytes = 0;
        for (uint32_t first = 0; first < row;) {
            const CatalogPart part = segment.catalog_part(first);
            bytes += part.reader->text_range(std::min(part.rows, row - first) - 1).second;
            first += part.rows;
        }
        return bytes + row;
    };
    uint64_t total = 0;
    for (const Segment& segment : index.segments()) total += segment.record().weight();
    uint64_t start = 0;
    for (uint32_t number = 0; number < index.segment_count(); ++number) {
        const Segment& segment = index.segments()[number];
        const uint64_t weight = segment.record().weight();
        const auto first_row_of = [&](size_t of_share) {
            const auto cut = static_cast<uint64_t>(__uint128_t{total} * of_share / shares);
            if (cut <= start || cut >= start + weight) return cut <= start ? 0 : segment.rows();
            const __uint128_t goal =
                __uint128_t{text_before(segment, segment.rows())} * (cut - start) / weight;
            uint32_t row = 0;
            for (uint32_t step = std::bit_floor(segment.rows()); step > 0; step /= 2) {
                if (step <= segment.rows() - row && text_before(segment, row + step - 1) < goal) row += step;
            }
            return row;
        };
        const uint32_t first = first_row_of(share);
        if (const uint32_t end = first_row_of(share + 1); first < end)
            RowChecker(index, {number, first}, end).run(report);
        start += weight;
    }
}

}  // namespace windrow::index
