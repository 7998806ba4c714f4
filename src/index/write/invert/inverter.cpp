#include "index/write/invert/inverter.h"

#include <array>
#include <utility>

#include "analysis/records/record_keys.h"
#include "analysis/words/terms.h"
#include "analysis/words/tokens.h"
#include "index/postings/position_gaps.h"
#include "index/read/record_versions.h"

namespace windrow::index {
namespace {

constexpr size_t batch_size = 64;

void add_record_keys(std::string_view document, uint32_t row, Sorter& sorter) {
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if ((span.field != record_key && span.field != deleted_key) || span.text.empty()) continue;
        const analysis::RecordKey key = analysis::RecordKey::read(span.text);
        sorter.add(make_record_key(key.key),
                   {row, key.version, span.field == deleted_key ? deletion_mark : ""});
    }
}

}  // namespace

analysis::PartSize Inverter::add(std::string_view document, uint32_t row, Sorter& sorter) {
    sorter_ = &sorter;
    row_ = row;
    words_.reset(document.size());
    stretches_.clear();
    stop_terms_.assign({DocumentWords::no_term});
    const uint32_t last_position =
        analysis::for_each_worded_span(document, *schema_, [&](const Span& span, uint32_t position) {
            const size_t before = words_.words().size();
            add_words(span.text, document.end() - span.text.end(), schema_->info(span.field).prefix);
            stretches_.push_back({static_cast<uint32_t>(words_.words().size() - before), position + 1});
            return stretches_.back().words;
        });
    group_positions();
    order_terms();
    for (size_t first = 0; first < order_.size(); first += batch_size)
        add_postings({&order_[first], std::min(batch_size, order_.size() - first)});
    if (!schema_->records.key.empty()) add_record_keys(document, row, sorter);

    uint32_t stop_words = ends_[0];
    for (const uint32_t term : std::span(stop_terms_).subspan(1)) stop_words += ends_[term] - ends_[term - 1];
    return {last_position, static_cast<uint32_t>(positions_.size()) - stop_words};
}

void Inverter::add_words(std::string_view text, size_t slack, std::string_view prefix) {
    const size_t first_new = words_.terms().size();
    analysis::WordScanner scanner({}, analysis::folding_of(*schema_), prefix);
    analysis::RunFinder finder(text);
    for (std::span<const uint32_t> edges; !(edges = finder.next()).empty();) {
        for (; !(edges = words_.add_plain_runs(text, slack, prefix, edges)).empty();
             edges = edges.subspan(2)) {
            for (scanner.restart(text.substr(edges[0], edges[1] - edges[0])); scanner.next();)
                add_word(scanner.word(), prefix.size());
        }
    }
    if (schema_->stop_words.empty()) return;
    for (size_t number = first_new; number < words_.terms().size(); ++number) {
        const ShortKey& term = words_.terms()[number];
        if (!term.stands_in() && analysis::is_stop_word(term.bytes().substr(prefix.size()), *schema_))
            stop_terms_.push_back(static_cast<uint32_t>(number));
    }
}

/// A long term goes to the run's table at once, and its number there stands in for it.
void Inverter::add_word(std::string_view term, size_t prefix_size) {
    if (term.size() <= ShortKey::longest) return words_.add(ShortKey::of(term));
    if (analysis::is_stop_word(term.substr(prefix_size), *schema_)) return words_.add_gap();
    const std::string shortened =
        term.size() > analysis::longest_plain_term ? analysis::shorten_term(term) : "";
    const size_t known_terms = words_.terms().size();
    words_.add({sorter_->intern(HashedKey(shortened.empty() ? term : shortened)), ShortKey::stands_in_bit});
    if (!shortened.empty() && words_.terms().size() > known_terms)
        sorter_->add(analysis::make_key(analysis::Space::long_term, shortened), {row_, 0, term});
}

void Inverter::group_positions() {
    ends_.resize(words_.terms().size());
    std::ranges::fill(ends_, 0);
    uint32_t* const ends = ends_.data();
    for (const uint32_t term : words_.words()) ++ends[term];
    uint32_t start = 0;
    for (uint32_t& end : ends_) start += std::exchange(end, start);

    positions_.resize(words_.words().size());
    uint32_t* const positions = positions_.data();
    const uint32_t* term = words_.words().data();
    for (const auto [words, first_position] : stretches_) {
        for (uint32_t word = 0; word < words; ++word) positions[ends[*term++]++] = first_position + word;
    }
}

/// By their counts, so that the CPU foresees the branches of encoding. Stop words are left out.
void Inverter::order_terms() {
    constexpr uint32_t many = 24;
    const auto for_each_term = [&](auto take) {
        const uint32_t* const ends = ends_.data();
        for (size_t stop = 0; stop < stop_terms_.size(); ++stop) {
            const size_t end = stop + 1 < stop_terms_.size() ? stop_terms_[stop + 1] : ends_.size();
            for (uint32_t term = stop_terms_[stop] + 1; term < end; ++term)
                take(term, std::min(ends[term] - ends[term - 1], many));
        }
    };
    std::array<uint32_t, many + 1> places{};
    for_each_term([&](uint32_t, uint32_t count) { ++places[count]; });
    uint32_t start = 0;
    for (uint32_t& place : places) start += std::exchange(place, start);
    order_.resize(start);
    for_each_term(
        [&, order = order_.data()](uint32_t term, uint32_t count) { order[places[count]++] = term; });
}

/// Each pass over the batch fetches what a later one needs.
void Inverter::add_postings(std::span<const uint32_t> terms) {
    const ShortKey* const keys = words_.terms().data();
    const uint32_t* const ends = ends_.data();
    Sorter& sorter = *sorter_;
    std::array<HashedKey, batch_size> hashed;
    for (size_t at = 0; at < terms.size(); ++at)
        sorter.prefetch_slot(hashed[at] = HashedKey(keys[terms[at]]));
    for (size_t at = 0; at < terms.size(); ++at) sorter.prefetch_entry(hashed[at]);

    const bool has_positions = schema_->positions;
    std::array<char*, batch_size + 1> encoded;
    encoded[0] = encoded_.room_for(encoded_gaps_bound(positions_.size()) + copy_slack);
    for (size_t at = 0; at < terms.size(); ++at) {
        const std::span positions(&positions_[ends[terms[at] - 1]], &positions_[ends[terms[at]]]);
        encoded[at + 1] = has_positions ? encode_gaps(positions, encoded[at]) : encoded[at];
    }
    for (size_t at = 0; at < terms.size(); ++at) {
        const uint32_t term = terms[at];
        const auto key =
            keys[term].stands_in() ? static_cast<uint32_t>(keys[term].low) : sorter.intern(hashed[at]);
        sorter.add(key, {row_, ends[term] - ends[term - 1], {encoded[at], encoded[at + 1]}});
    }
}

}  // namespace windrow::index
