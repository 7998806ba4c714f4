#include "invert/inverter.h"

#include <array>
#include <optional>

#include "glass/positions.h"
#include "store/record_versions.h"
#include "text/record_keys.h"
#include "text/terms.h"

namespace windrow {
namespace {

void add_record_keys(std::string_view document, uint32_t row, Sorter& sorter) {
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if ((span.field != record_key && span.field != deleted_key) || span.text.empty()) continue;
        const RecordKey key = RecordKey::read(span.text);
        sorter.add(make_record_key(key.key),
                   {row, key.version, span.field == deleted_key ? deletion_mark : ""});
    }
}

}  // namespace

PartSize Inverter::add(std::string_view document, uint32_t row, Sorter& sorter) {
    constexpr size_t bytes_for_each_term = 12;
    constexpr size_t most_terms_expected = 8192;
    terms_.reset(std::min(document.size() / bytes_for_each_term, most_terms_expected));
    words_.resize(0);
    const uint32_t last_position =
        for_each_word(document, [&](const WordScanner& scanner, const Span&, uint32_t position) {
            const std::string_view term = scanner.word();
            const bool is_long = term.size() > longest_plain_term;
            words_.push_back(
                {is_long ? intern_long_term(term, row, sorter) : terms_.intern(HashedKey(term)), position});
        });
    group_positions();
    add_postings(row, sorter);
    if (!current_schema().records.key.empty()) add_record_keys(document, row, sorter);
    return {last_position, static_cast<uint32_t>(words_.size())};
}

uint32_t Inverter::intern_long_term(std::string_view term, uint32_t row, Sorter& sorter) {
    const std::string shortened = shorten_term(term);
    const uint32_t known_terms = terms_.size();
    const uint32_t number = terms_.intern(HashedKey(shortened));
    if (number == known_terms) sorter.add(make_key(Space::long_term, shortened), {row, 0, term});
    return number;
}

void Inverter::group_positions() {
    ends_.resize(terms_.size());
    std::fill(ends_.begin(), ends_.end(), 0);
    uint32_t* const ends = ends_.data();
    for (const Word& word : words_) ++ends[word.term];
    uint32_t start = 0;
    for (uint32_t& end : ends_) start += std::exchange(end, start);

    positions_.resize(words_.size());
    uint32_t* const positions = positions_.data();
    for (const Word& word : words_) positions[ends[word.term]++] = word.position;
}

void Inverter::add_postings(uint32_t row, Sorter& sorter) {
    // Each pass over a batch fetches what the next one needs.
    constexpr uint32_t batch_size = 32;
    std::array<std::optional<HashedKey>, batch_size> keys;
    std::array<uint32_t, batch_size> numbers{};
    const bool has_positions = current_schema().positions;
    uint32_t start = 0;
    for (uint32_t first = 0; first < terms_.size(); first += batch_size) {
        const uint32_t count = std::min(batch_size, terms_.size() - first);
        for (uint32_t at = 0; at < count; ++at) sorter.prefetch(keys[at].emplace(terms_.key(first + at)));
        for (uint32_t at = 0; at < count; ++at) sorter.prefetch(numbers[at] = sorter.intern(*keys[at]));
        for (uint32_t at = 0; at < count; ++at) {
            const std::span<const uint32_t> positions(&positions_[start], ends_[first + at] - start);
            char* encoded = encoded_.room_for(glass::encoded_positions_bound(positions.size()));
            const char* end = has_positions ? glass::encode_positions(positions, encoded) : encoded;
            sorter.add(numbers[at], {row, positions.size(), {encoded, end}});
            start = ends_[first + at];
        }
    }
}

}  // namespace windrow
