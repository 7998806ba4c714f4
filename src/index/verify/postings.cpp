#include <fmt/core.h>
#include <xapian.h>

#include <vector>

#include "analysis/keys/address_entries.h"
#include "analysis/keys/facts.h"
#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "index/verify/verify.h"

// Each fact about a row has a hash. The text adds them up and the indexes take them away, in any order.
namespace windrow::index {
namespace {

uint64_t fact(std::string_view key, uint64_t number, std::string_view payload = {}) {
    return hash64(key, payload.empty() ? number : hash64(payload, number));
}

uint64_t sum_text(std::string_view document, const Schema& schema, analysis::AddressEntries& addresses) {
    uint64_t sum = 0;
    uint64_t length = 0;
    const bool has_positions = schema.positions;
    analysis::for_each_word(document, schema,
                            [&](const analysis::WordScanner& word, const Span&, uint32_t position) {
                                const std::string term = analysis::shorten_term(word.word());
                                sum += (has_positions ? fact(term, position) : 0) + fact(term, 0);
                                ++length;
                            });
    analysis::for_each_fact(document, schema,
                            [&](std::string_view key, uint64_t weight, std::string_view payload) {
                                if (analysis::space_of(key) != analysis::Space::value_bounds)
                                    sum += fact(key, weight, payload);
                            });
    addresses.for_each(document, [&](PaddedView key, uint64_t line, std::string_view payload) {
        sum += fact(key, line, payload);
    });
    return sum + fact(analysis::make_key(analysis::Space::lengths), length);
}

void subtract_fulltext(const Xapian::Database& database, const Schema& schema, std::vector<uint64_t>& sums) {
    for (auto each = database.allterms_begin(); each != database.allterms_end(); ++each) {
        const std::string term = *each;
        for (auto posting = database.postlist_begin(term); posting != database.postlist_end(term);
             ++posting) {
            uint64_t& sum = sums.at(*posting - 1);
            sum -= fact(term, 0) * std::max(posting.get_wdf(), 1U);
            for (auto position = posting.positionlist_begin(); position != posting.positionlist_end();
                 ++position) {
                sum -= fact(term, *position);
            }
        }
    }
    for (const Field field : schema.all_fields()) {
        const Indexing indexing = schema.info(field).indexing;
        if (indexing != Indexing::date && indexing != Indexing::number) continue;
        const uint8_t slot = analysis::value_slot(field);
        for (auto value = database.valuestream_begin(slot); value != database.valuestream_end(slot);
             ++value) {
            sums.at(value.get_docid() - 1) -=
                fact(analysis::make_key(analysis::Space::values, bytes_of(slot)), 0, *value);
        }
    }
    for (uint32_t row = 0; row < sums.size(); ++row)
        sums[row] -= fact(analysis::make_key(analysis::Space::lengths), database.get_doclength(row + 1));
}

}  // namespace

void check_postings(const Index& index, const ReportProblem& report) {
    analysis::AddressEntries addresses(index.schema());
    for (RowRef at; at.segment < index.segments().size(); ++at.segment) {
        const Segment& segment = index.segments()[at.segment];
        std::vector<uint64_t> sums(segment.rows());
        for (at.row = 0; at.row < sums.size(); ++at.row)
            sums[at.row] = sum_text(index.document(at), index.schema(), addresses);
        subtract_fulltext(segment.fulltext(), index.schema(), sums);
        for (EntryCursor entry(segment, {analysis::make_key(analysis::Space::address),
                                         analysis::make_key(analysis::Space::id)});
             entry.next();) {
            sums.at(entry.posting().row) -=
                fact(entry.key(), entry.posting().weight, entry.posting().payload);
        }
        for (at.row = 0; at.row < sums.size(); ++at.row) {
            if (sums[at.row] == 0) continue;
            const Item item = index.item(at);
            report(
                fmt::format("item {} ({}) is not indexed as its stored text says", item.id.hex(), item.path));
        }
    }
}

}  // namespace windrow::index
