#include "formats/pdf/readings.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/ascii.h"

namespace windrow::formats {
namespace {

UChar32 character_of(const TextWord& word, int at) {
    return static_cast<UChar32>(*word.getChar(at));
}

std::string text_of(const TextWord& word) {
    return std::unique_ptr<GooString>(word.getText())->toStr();
}

bool is_raised(const TextWord& word, const TextWord& base) {
    const double scale = word.getFontSize() / base.getFontSize();
    const bool is_up_less = word.getRotation() == 0 || word.getRotation() == 3;
    const double rise = (base.getBaseline() - word.getBaseline()) * (is_up_less ? 1 : -1);
    return scale > 0.45 && scale < 0.95 && rise > 0.15 * base.getFontSize();
}

bool is_lone_letter(const TextWord& word) {
    return word.getLength() == 1 && u_hasBinaryProperty(character_of(word, 0), UCHAR_CASED) != 0;
}

/// How a word stands to the one before it.
enum class Joint : uint8_t { touches, apart, either };

struct Word {
    const TextWord* print;
    /// `either` is apart in the text and touches in the other reading.
    Joint joint;
    bool is_raised = false;
    /// The other reading leaves it out.
    bool is_note_mark = false;
    /// It starts a mark that may as well be part of a word, as in OpenText and 14C. That takes a third
    /// reading.
    bool may_be_in_word = false;
};

/// Settles the run of raised words from `begin` to `end`.
void read_raised(std::vector<Word>& words, size_t begin, size_t end) {
    Joint joint = Joint::apart;
    bool is_syllable = false;
    if (begin > 0 && words[begin].joint == Joint::touches) {
        const TextWord& base = *words[begin - 1].print;
        const TextWord& raised = *words[begin].print;
        int letters = 0;
        while (letters < base.getLength() &&
               u_isalpha(character_of(base, base.getLength() - 1 - letters)) != 0)
            ++letters;
        const bool is_ordinal = u_isdigit(character_of(base, base.getLength() - 1)) != 0 &&
                                u_isalpha(character_of(raised, 0)) != 0;
        // 1st is one word. 1e, m2 and Mlle may be.
        if (is_ordinal && raised.getLength() == 2) return;
        if (is_ordinal || letters == 1 || letters == 2) joint = Joint::either;
        is_syllable = letters > 0 && u_isalpha(character_of(raised, 0)) != 0 &&
                      (raised.getLength() > 1 || end - begin > 1);
    }
    const bool touches_next = end < words.size() && words[end].joint == Joint::touches;
    const bool starts_word = touches_next && u_isalnum(character_of(*words[end].print, 0)) != 0;
    words[begin].may_be_in_word = joint == Joint::apart && (is_syllable || starts_word);
    words[begin].joint = joint;
    if (touches_next) words[end].joint = joint;
    for (size_t at = begin; at < end; ++at) words[at].is_note_mark = joint == Joint::apart;
}

/// Settles the run of lone letters from `begin` to `end`. Words are parted by the wider gaps.
void read_spaced(std::vector<Word>& words, size_t begin, size_t end) {
    constexpr size_t least_among_words = 4;
    if (end - begin < std::min(least_among_words, words.size())) return;
    const auto gap_before = [&](size_t at) {
        return std::abs(words[at].print->getEdge(0) - words[at - 1].print->getEdge(1));
    };
    double least_gap = HUGE_VAL;
    for (size_t at = begin + 1; at < end; ++at) {
        if (words[at].joint == Joint::apart) least_gap = std::min(least_gap, gap_before(at));
    }
    for (size_t at = begin + 1; at < end; ++at) {
        if (words[at].joint == Joint::apart && gap_before(at) <= 1.4 * least_gap)
            words[at].joint = Joint::either;
    }
}

template <class Test, class Read>
void read_runs(std::vector<Word>& words, Test belongs, Read read) {
    for (size_t begin = 0, end = 0; begin < words.size(); begin = ++end) {
        while (end < words.size() && belongs(words[end])) ++end;
        if (end > begin) read(words, begin, end);
    }
}

std::vector<Word> words_of(const PrintedLine& line) {
    std::vector<Word> words;
    // A footnote starts with its mark.
    const TextWord* base = line.first_word != nullptr ? line.first_word->getNext() : nullptr;
    Joint joint = Joint::apart;
    for (const TextWord* word = line.first_word; word != nullptr; word = word->getNext()) {
        const bool touches_next = !word->hasSpaceAfter() && word->getNext() != nullptr;
        const bool could_be_mark =
            words.empty() || joint == Joint::touches || touches_next || words.back().is_raised;
        words.push_back({word, joint, could_be_mark && base != nullptr && is_raised(*word, *base)});
        if (!words.back().is_raised) base = word;
        joint = word->hasSpaceAfter() ? Joint::apart : Joint::touches;
    }
    read_runs(
        words, [](const Word& word) { return is_lone_letter(*word.print); }, read_spaced);
    read_runs(
        words, [](const Word& word) { return word.is_raised; }, read_raised);
    return words;
}

/// For each line, the large initial that hangs to the left of it and the lines below; else null.
std::vector<const TextWord*> drop_caps_of(const std::vector<PrintedLine>& lines) {
    std::vector<const TextWord*> caps(lines.size());
    for (const PrintedLine& initial : lines) {
        const TextWord* cap = initial.first_word;
        if (cap == nullptr || cap->getNext() != nullptr || !is_lone_letter(*cap)) continue;
        size_t highest = lines.size();
        double baseline = cap->getBaseline() + 1;
        for (size_t at = 0; at < lines.size(); ++at) {
            const TextWord* word = lines[at].first_word;
            if (word == nullptr || 1.5 * word->getFontSize() > cap->getFontSize()) continue;
            // A capital is about 0.7 of its font's size.
            if (std::abs(box_of(*word).left - box_of(*cap).right) < word->getFontSize() &&
                word->getBaseline() > cap->getBaseline() - 0.7 * cap->getFontSize() &&
                word->getBaseline() < baseline) {
                highest = at;
                baseline = word->getBaseline();
            }
        }
        if (highest < lines.size()) caps[highest] = cap;
    }
    return caps;
}

/// Turns the marks around text that runs from right to left into spaces. Poppler has them beside digits too.
std::string parted_by_direction(std::string text) {
    for (const std::string_view mark : {"\xE2\x80\xAA", "\xE2\x80\xAB", "\xE2\x80\xAC"}) {
        for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
            text.replace(at, mark.size(), " ");
    }
    return text;
}

/// A line for each group of `places`, which rise, with three whole words on each side.
std::string excerpts(std::string_view text, const std::vector<size_t>& places) {
    constexpr int word_ends = 4;
    const auto ends_word = [&](size_t at) { return is_space(text[at]) && !is_space(text[at - 1]); };
    std::string lines;
    size_t done = 0;
    for (const size_t place : places) {
        size_t begin = place;
        for (int ends = 0; begin > done && ends < word_ends;) ends += --begin > 0 && ends_word(begin) ? 1 : 0;
        size_t end = place;
        for (int ends = 0; ends < word_ends && end + 1 < text.size();) ends += ends_word(++end) ? 1 : 0;
        if (begin > done && !lines.empty()) lines += '\n';
        for (size_t at = std::max(begin, done); at < end; ++at) {
            if (!is_space(text[at])) {
                lines += text[at];
            } else if (!lines.empty() && !is_space(lines.back())) {
                lines += ' ';
            }
        }
        done = std::max(done, end);
    }
    return lines.empty() ? lines : lines + '\n';
}

}  // namespace

Readings readings_of(const std::vector<PrintedLine>& lines) {
    const std::vector<const TextWord*> caps = drop_caps_of(lines);
    std::string text;
    std::string other;
    std::vector<size_t> differences;
    std::string joined;
    std::vector<size_t> joins;
    for (size_t at = 0; at < lines.size(); ++at) {
        const PrintedLine& line = lines[at];
        if (caps[at] != nullptr) {
            differences.push_back(other.size());
            other += text_of(*caps[at]);
        }
        const std::vector<Word> words = words_of(line);
        const auto differs = [](const Word& word) {
            return word.is_note_mark || word.joint == Joint::either;
        };
        if (std::ranges::none_of(words, differs)) {
            text += line.text;
            other += line.text;
            joined += line.text;
        } else if (const std::string parted = parted_by_direction(line.text); parted != line.text) {
            // Its words are not in the order of reading.
            text += parted;
            other += parted;
            joined += parted;
        } else {
            for (const Word& word : words) {
                const bool is_first = word.print == line.first_word;
                const std::string letters = text_of(*word.print);
                text.append(is_first || word.joint == Joint::touches ? "" : " ").append(letters);
                if (!is_first && differs(word)) differences.push_back(other.size());
                if (!word.is_note_mark)
                    other.append(!is_first && word.joint == Joint::apart ? " " : "").append(letters);
                if (word.may_be_in_word) joins.push_back(joined.size());
                joined.append(letters).append(word.print->hasSpaceAfter() ? " " : "");
            }
        }
        text += line.ending;
        other += line.ending;
        joined += line.ending;
    }
    return {std::move(text), excerpts(other, differences) + excerpts(joined, joins)};
}

}  // namespace windrow::formats
