#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/words/folding.h"
#include "base/bytes.h"

namespace windrow::analysis {

/// Turns text into words, for documents and queries alike. A word is a run of letters and digits, folded;
/// in a script without spaces it is one character. The labels of marks (model/text_marks.h) are no words.
class WordScanner {
  public:
    /// Each word is given with `prefix`, of at most eight bytes, before it.
    WordScanner(std::string_view text, Folding folding, std::string_view prefix = {});

    /// Turns to another text, and keeps the memory. Requires that next() has returned false, or was not
    /// called.
    void restart(std::string_view text) {
        text_ = text;
        next_block_ = plain_end_ = 0;
    }

    bool next() {
        if (in_slow_run_) [[unlikely]] {
            if (next_slowly()) return true;
        }
        while (next_edge(begin_)) {
            next_edge(end_);
            if (take_short_ascii() || start_slow_run()) [[likely]] {
                return true;
            }
        }
        return false;
    }

    /// Valid until the next call. Sixteen bytes can be read from its start, however short it is.
    std::string_view word() const { return word_; }
    /// Where the word lies in the text.
    size_t begin() const { return begin_; }
    size_t end() const { return end_; }

  private:
    static constexpr uint64_t each_byte = 0x0101010101010101;
    static constexpr size_t short_word = 16;

    struct SlowWord {
        size_t folded_start;
        size_t begin;
        size_t end;
    };

    /// Finds the next place where a run of ASCII letters, digits and non-ASCII bytes starts or ends.
    bool next_edge(size_t& place) {
        while (edges_ == 0) [[unlikely]] {
                if (next_block_ > text_.size()) return false;
                load_block();
            }
        place = block_ + std::countr_zero(edges_);
        edges_ &= edges_ - 1;
        return true;
    }

    bool take_short_ascii() {
        const size_t size = end_ - begin_;
        if (size > short_word || begin_ + short_word > plain_end_) return false;
        // Setting this bit lowers a capital and leaves a digit as it is.
        const uint64_t low = load<uint64_t>(text_.data() + begin_) | each_byte * 0x20;
        const uint64_t high = load<uint64_t>(text_.data() + begin_ + 8) | each_byte * 0x20;
        std::memcpy(&short_[prefix_size_], &low, 8);
        std::memcpy(&short_[prefix_size_ + 8], &high, 8);
        word_ = {short_.data(), prefix_size_ + size};
        return true;
    }

    void load_block();
    bool start_slow_run();
    bool next_slowly();
    void fold_words();

    std::string_view text_;
    Folding folding_;
    size_t prefix_size_;
    std::array<char, 8 + short_word> short_{};
    std::string_view word_;
    size_t begin_ = 0;
    size_t end_ = 0;

    size_t block_ = 0;
    size_t next_block_ = 0;
    uint64_t edges_ = 0;
    uint64_t last_block_ended_in_run_ = 0;
    /// All from the current run up to here is known to be ASCII.
    size_t plain_end_ = 0;

    bool in_slow_run_ = false;
    size_t run_at_ = 0;
    size_t run_end_ = 0;
    std::string folded_;
    std::vector<SlowWord> slow_words_;
    size_t next_slow_word_ = 0;
};

std::vector<std::string> split_words(std::string_view text, Folding folding = Folding::newest);

}  // namespace windrow::analysis
