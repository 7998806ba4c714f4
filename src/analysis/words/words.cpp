#include "analysis/words/words.h"

#include <algorithm>
#include <utility>

#include "analysis/words/tokens.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/text_marks.h"

namespace windrow::analysis {
namespace {

/// The first byte from `at` that is not ASCII, looking only a little way ahead.
size_t find_plain_end(std::string_view text, size_t at) {
    const size_t limit = std::min(text.size(), at + 4096);
    while (at + 16 <= limit && top_bits(load<ByteVector>(&text[at])) == 0) at += 16;
    while (at < limit && is_ascii(text[at])) ++at;
    return at;
}

/// Steps past the marks that follow a character. Returns whether any of them can outlast the folding.
bool skip_marks(std::string_view run, size_t& at, Folding folding) {
    bool may_stay = false;
    for (size_t next = at; next < run.size() && !is_ascii(run[next]); at = next) {
        const Character& mark = look_up_character(next_character(run, next));
        if (mark.role != Role::mark) break;
        may_stay |= folding == Folding::accents || !mark.folded(folding).empty();
    }
    return may_stay;
}

/// The colon after a label ends the run.
bool is_label_of_text_mark(std::string_view rest_of_run) {
    return std::ranges::any_of(marks::openings, [&](std::string_view opening) {
        return rest_of_run == opening.substr(0, opening.find(':'));
    });
}

}  // namespace

WordScanner::WordScanner(std::string_view text, Folding folding, std::string_view prefix)
    : text_(text), folding_(folding), prefix_size_(prefix.size()) {
    std::copy(prefix.begin(), prefix.end(), short_.begin());
}

void WordScanner::load_block() {
    block_ = next_block_;
    next_block_ += run_block_size;
    const uint64_t in_run = bytes_in_runs(text_, block_);
    edges_ = in_run ^ (in_run << 1 | last_block_ended_in_run_);
    last_block_ended_in_run_ = in_run >> 63;
}

bool WordScanner::start_slow_run() {
    if (begin_ + short_word > plain_end_) {
        plain_end_ = find_plain_end(text_, std::max(begin_, plain_end_));
        if (take_short_ascii()) return true;
    }
    if (end_ <= plain_end_) {
        folded_.assign(short_.data(), prefix_size_);
        folded_ += text_.substr(begin_, end_ - begin_);
        const size_t size = folded_.size();
        for (size_t at = prefix_size_; at < size; ++at) folded_[at] |= 0x20;
        folded_.append(16, '\0');
        word_ = {folded_.data(), size};
        return true;
    }
    run_at_ = begin_;
    run_end_ = end_;
    in_slow_run_ = true;
    return next_slowly();
}

bool WordScanner::next_slowly() {
    if (next_slow_word_ + 1 >= slow_words_.size()) fold_words();
    if (slow_words_.size() == 1) return in_slow_run_ = false;
    const SlowWord& slow = slow_words_[next_slow_word_++];
    word_ = {&folded_[slow.folded_start], slow_words_[next_slow_word_].folded_start - slow.folded_start};
    begin_ = slow.begin;
    end_ = slow.end;
    return true;
}

/// Folds the next words of the run. A last entry marks the end of the last word.
void WordScanner::fold_words() {
    // Bounded, because a whole book in Chinese can be one run.
    constexpr size_t words_at_a_time = 256;
    // Unicode's stream-safe limit is 30 marks; normalising more is quadratic.
    constexpr size_t longest_cluster = 128;
    folded_.clear();
    slow_words_.clear();
    next_slow_word_ = 0;

    const std::string_view run = text_.substr(0, run_end_);
    bool word_is_open = false;
    std::vector<Folded> with_marks;
    while (run_at_ < run_end_ && (word_is_open || slow_words_.size() < words_at_a_time)) {
        const size_t start = run_at_;
        const Character& character = look_up_character(next_character(run, run_at_));
        if (character.role == Role::invisible || (character.role == Role::mark && !word_is_open)) continue;
        if (character.role == Role::separator || character.role == Role::symbol) word_is_open = false;
        if (character.role == Role::separator) {
            if (is_label_of_text_mark(run.substr(start))) run_at_ = run_end_;
            continue;
        }

        const bool has_marks = skip_marks(run, run_at_, folding_);
        if (has_marks) {
            const size_t kept = character_start(run, std::min(run_at_, start + longest_cluster));
            with_marks = fold_cluster(run.substr(start, kept - start), folding_);
        }
        for (const Folded& folded : has_marks ? with_marks : character.folded(folding_)) {
            if (folded.role == Role::separator || folded.role == Role::unspaced) word_is_open = false;
            if (folded.role == Role::separator || (folded.role == Role::mark && !word_is_open)) continue;
            if (!word_is_open) {
                slow_words_.push_back({folded_.size(), start, 0});
                folded_.append(short_.data(), prefix_size_);
            }
            folded_ += folded.text;
            slow_words_.back().end = run_at_;
            word_is_open = folded.role != Role::unspaced;
        }
        if (character.role == Role::symbol) word_is_open = false;
    }
    slow_words_.push_back({folded_.size(), 0, 0});
    folded_.append(16, '\0');
}

std::vector<std::string> split_words(std::string_view text, Folding folding) {
    std::vector<std::string> words;
    for (WordScanner scanner(text, folding); scanner.next();) words.emplace_back(scanner.word());
    return words;
}

}  // namespace windrow::analysis
