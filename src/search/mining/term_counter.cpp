#include "search/mining/term_counter.h"

#include <deque>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "base/error.h"
#include "search/columns/columns.h"
#include "search/mining/prose.h"
#include "search/ranking/stemming.h"
#include "search/ranking/unspaced.h"

namespace windrow::search {
namespace {

constexpr uint32_t left_out = UINT32_MAX;

/// Whether a phrase may run across what lies between two words.
bool joins_words(std::string_view gap) {
    return gap == "-" || gap == "'" || gap == "’" ||
           (gap.find_first_not_of(" \r\n") == std::string_view::npos && std::ranges::count(gap, '\n') < 2);
}

}  // namespace

std::optional<uint32_t> TermNumbers::find(std::string_view text, uint64_t key) const {
    std::optional<uint32_t> found;
    numbers_.for_each(key, [&](uint32_t number) {
        if (this->text(number) == text) found = number;
    });
    return found;
}

std::optional<uint32_t> TermNumbers::find(std::string_view text) const {
    return find(text, hash64(text));
}

uint32_t TermNumbers::add(std::string_view text) {
    const uint64_t key = hash64(text);
    if (const std::optional<uint32_t> known = find(text, key)) return *known;
    if (size() == INT32_MAX)
        throw UsageError("there are over two billion different terms; choose fewer items");
    numbers_.add(key);
    starts_.push_back((texts_ += text).size());
    return size() - 1;
}

void TermCounter::fix_terms(TermNumbers terms) {
    terms_ = std::move(terms);
    is_fixed_ = true;
    places_.assign(terms_.size(), 0);
    counts_.clear();
}

void TermCounter::note(std::string_view term) {
    const std::optional<uint32_t> number = is_fixed_ ? terms_.find(term) : terms_.add(term);
    if (!number) return;
    if (*number == places_.size()) {
        const bool is_stop = options_.field == nullptr && (analysis::is_stop_word(term, index_.schema()) ||
                                                           is_function_word(term, options_.stop_language));
        places_.push_back(is_stop ? left_out : 0);
    }
    uint32_t& place = places_[*number];
    if (place == left_out) return;
    if (place == 0) {
        counts_.push_back({*number, 0});
        place = static_cast<uint32_t>(counts_.size());
    }
    ++counts_[place - 1].count;
}

void TermCounter::note_words(RowRef item) {
    uint64_t room = options_.most_words;
    for_each_prose_span(index_, item, [&](const Span& span) {
        for (analysis::WordScanner scanner(span.text, analysis::folding_of(index_.schema()));
             room > 0 && scanner.next(); --room)
            note(scanner.word());
        return room > 0;
    });
}

void TermCounter::note_phrases(RowRef item) {
    std::deque<std::string> window;
    std::string gap;
    std::string phrase;
    for_each_prose_span(index_, item, [&](const Span& span) {
        if (!span.continues) window.clear();
        size_t end = 0;
        for (analysis::WordScanner scanner(span.text, analysis::folding_of(index_.schema()));
             scanner.next();) {
            gap += span.text.substr(end, scanner.begin() - std::min(end, scanner.begin()));
            if (!joins_words(gap)) window.clear();
            gap.clear();
            end = scanner.end();
            if (window.size() == options_.words) window.pop_front();
            window.emplace_back(scanner.word());
            if (window.size() < options_.words || is_function_word(window.front(), options_.stop_language) ||
                is_function_word(window.back(), options_.stop_language))
                continue;
            phrase.clear();
            for (const std::string& word : window)
                (phrase += phrase.empty() || is_unspaced(word) ? "" : " ") += word;
            note(phrase);
        }
        gap = span.text.substr(end);
        return true;
    });
}

std::span<const TermCount> TermCounter::count(RowRef item) {
    for (const TermCount& each : counts_) places_[each.term] = 0;
    counts_.clear();
    if (options_.field != nullptr) {
        for (const index::ColumnValue& value : values_of(index_, *options_.field, item)) note(value.text);
    } else {
        options_.words == 1 ? note_words(item) : note_phrases(item);
    }
    return counts_;
}

}  // namespace windrow::search
