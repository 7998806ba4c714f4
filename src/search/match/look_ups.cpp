#include "search/match/look_ups.h"

#include <algorithm>

#include "analysis/keys/cull_keys.h"
#include "analysis/keys/hash_keys.h"
#include "base/serial.h"
#include "search/addresses/records.h"
#include "search/match/senders.h"
#include "search/match/vocabulary.h"
#include "search/syntax/clause.h"

namespace windrow::search {

Hits find_addresses(const index::Index& index, const Addresses& wanted, const Check& check) {
    require_addresses(index);
    Hits hits;
    size_t gathered = 1024;
    uint16_t steps = 0;
    const bool wants_senders = wanted.fields == correspondent_fields();
    std::vector<std::pair<RowRef, uint64_t>> header_places;
    for (const KeyRange& range : wanted.pattern) {
        index.for_each_entry(range, [&](const std::string&, RowRef row, const index::Posting& posting) {
            if (steps++ == 0) check();
            if (wanted.fields.empty() ||
                std::ranges::count(wanted.fields, unpack<analysis::AddressPlace>(posting.payload).field) >
                    0) {
                hits.push_back({index.item_at(row)});
            } else if (const auto place = unpack<analysis::AddressPlace>(posting.payload);
                       wants_senders && place.field == Field::header) {
                header_places.emplace_back(row, place.offset);
            }
            // So that a domain in a dump takes memory for its items, not for its lines.
            if (hits.size() > 4 * gathered)
                gathered = std::max(gathered, (hits = gather(std::move(hits))).size());
        });
    }
    hits = gather(std::move(hits));
    if (header_places.empty()) return hits;

    std::ranges::sort(header_places);
    Hits senders;
    for (const auto& [row, offset] : header_places) {
        if (steps++ == 0) check();
        const RowRef item = index.item_at(row);
        if (!contains(hits, item) && is_in_sender(index, row, offset)) senders.push_back({item});
    }
    return unite(hits, gather(std::move(senders)));
}

Hits look_up(const index::Index& index, const Lookup& lookup, const Check& check) {
    std::vector<index::RowSet> found(index.segment_count());
    Hits hits;
    uint16_t steps = 0;
    lookup.find(index, [&](RowRef row) {
        if (steps++ == 0) check();
        if (found[row.segment].contains(row.row)) return;
        found[row.segment].insert(row.row);
        hits.push_back({index.item_at(row)});
    });
    return gather(std::move(hits));
}

bool is_digest_look_up(const index::Index& index, const Phrase& phrase) {
    const Field field = phrase.fields.empty() ? Field::body : phrase.fields.front();
    return index.schema().is_compact() && field >= Field::md5 && field <= Field::sha256;
}

std::vector<std::pair<RowRef, std::string>> find_digests(const index::Index& index, const Phrase& phrase,
                                                         const Check& check) {
    using analysis::HashKey;
    const Field field = phrase.fields.front();
    const std::string_view pattern = phrase.words.front().text;
    const size_t known_bytes =
        std::min(pattern.substr(0, pattern.find_first_of("*?")).size() / 2, analysis::hash_key_bytes);
    const std::optional<std::string> start = from_hex(pattern.substr(0, 2 * known_bytes));
    if (!start) return {};
    std::vector<std::string> keys = {analysis::make_key(field == Field::md5    ? HashKey::md5
                                                        : field == Field::sha1 ? HashKey::sha1
                                                                               : HashKey::sha256,
                                                        *start)};
    if (field == Field::sha256) keys.push_back(analysis::make_key(analysis::CullKey::copy, *start));

    std::vector<std::pair<RowRef, std::string>> found;
    uint16_t steps = 0;
    const auto check_candidate = [&](const std::string&, RowRef row, const index::Posting&) {
        if (steps++ == 0) check();
        const Digests all = std::apply(&index::CatalogReader::digests, index.catalog(row));
        std::string hex = field == Field::md5    ? all.md5.hex()
                          : field == Field::sha1 ? all.sha1.hex()
                                                 : all.sha256.hex();
        if (fits_wildcard(hex, pattern)) found.emplace_back(row, std::move(hex));
    };
    for (const std::string& key : keys) index.for_each_entry(KeyRange::starting_with(key), check_candidate);
    return found;
}

}  // namespace windrow::search
