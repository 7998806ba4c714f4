#include "formats/pdf/readings.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/pdf/furigana.h"
#include "formats/pdf/line_numbers.h"
#include "formats/pdf/line_order.h"
#include "formats/pdf/lines.h"
#include "formats/pdf/right_to_left.h"

namespace windrow::formats {
namespace {

UChar32 character_of(const PrintedWord& word, size_t at) {
    return static_cast<UChar32>(word.glyphs[at].character);
}

void append_word(std::string& text, const PrintedWord& word) {
    for (const Glyph& glyph : word.glyphs) {
        if (glyph.character < 0x80) {
            text += static_cast<char>(glyph.character);
        } else {
            append_character(text, static_cast<int>(glyph.character));
        }
    }
}

bool is_raised(const PrintedWord& word, const PrintedWord& base) {
    return word.size() > 0.45F * base.size() && word.size() < 0.95F * base.size() &&
           base.baseline() - word.baseline() > 0.15F * base.size();
}

bool is_lone_letter(const PrintedLine& line) {
    return line.words.size() == 1 && line.words[0].glyphs.size() == 1 &&
           u_hasBinaryProperty(character_of(line.words[0], 0), UCHAR_CASED) != 0;
}

/// Whether it may be a piece of a word with spaced letters. Kerning brings some pairs of those closer.
bool is_loose(const PrintedWord& word) {
    const std::span<const Glyph> glyphs = word.glyphs;
    return std::ranges::adjacent_find(glyphs, [](const Glyph& glyph, const Glyph& next) {
               return next.left - glyph.right < 0.03F * glyph.size;
           }) == glyphs.end();
}

/// How a word stands to the one before it.
enum class Joint : uint8_t { touches, apart, either };

struct Word {
    const PrintedWord* print;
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
        const PrintedWord& base = *words[begin - 1].print;
        const PrintedWord& raised = *words[begin].print;
        size_t letters = 0;
        while (letters < base.glyphs.size() &&
               u_isalpha(character_of(base, base.glyphs.size() - 1 - letters)) != 0)
            ++letters;
        const bool is_ordinal = u_isdigit(character_of(base, base.glyphs.size() - 1)) != 0 &&
                                u_isalpha(character_of(raised, 0)) != 0;
        // 1st is one word. 1e, m2 and Mlle may be.
        if (is_ordinal && raised.glyphs.size() == 2) return;
        if (is_ordinal || letters == 1 || letters == 2) joint = Joint::either;
        is_syllable = letters > 0 && u_isalpha(character_of(raised, 0)) != 0 &&
                      (raised.glyphs.size() > 1 || end - begin > 1);
    }
    const bool touches_next = end < words.size() && words[end].joint == Joint::touches;
    const bool starts_word = touches_next && u_isalnum(character_of(*words[end].print, 0)) != 0;
    words[begin].may_be_in_word = joint == Joint::apart && (is_syllable || starts_word);
    words[begin].joint = joint;
    if (touches_next) words[end].joint = joint;
    for (size_t at = begin; at < end; ++at) words[at].is_note_mark = joint == Joint::apart;
}

/// Settles the run of loose words from `begin` to `end`. Only the wider gaps in it part words.
void read_spaced(std::vector<Word>& words, size_t begin, size_t end) {
    constexpr ptrdiff_t least_among_words = 4;
    const std::span<const Glyph> glyphs(words[begin].print->glyphs.begin(),
                                        words[end - 1].print->glyphs.end());
    const auto is_alphanumeric = [](const Glyph& glyph) {
        return u_isalnum(static_cast<UChar32>(glyph.character)) != 0;
    };
    const ptrdiff_t letters = end - begin > 1 ? std::ranges::count_if(glyphs, is_alphanumeric) : 0;
    // Formulas and rows of dots have more signs.
    if (letters < (end - begin == words.size() ? 2 : least_among_words) ||
        3 * letters < 2 * std::ssize(glyphs))
        return;
    std::vector<float> gaps;
    for (size_t at = 1; at < glyphs.size(); ++at) gaps.push_back(glyphs[at].left - glyphs[at - 1].right);
    const auto usual = gaps.begin() + (std::ssize(gaps) - 1) / 2;
    std::ranges::nth_element(gaps, usual);
    const float widest = std::max(1.3F * *usual, *usual + 0.12F * glyphs[0].size);
    for (size_t at = begin + 1; at < end; ++at) {
        if (words[at].joint == Joint::apart &&
            words[at].print->left() - words[at - 1].print->right() <= widest)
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
    words.reserve(line.words.size());
    // A footnote starts with its mark.
    const PrintedWord* base = line.words.size() > 1 ? &line.words[1] : nullptr;
    Joint joint = Joint::apart;
    for (const PrintedWord& word : line.words) {
        const bool touches_next = !word.has_space_after && &word != &line.words.back();
        const bool could_be_mark =
            words.empty() || joint == Joint::touches || touches_next || words.back().is_raised;
        words.push_back({&word, joint, could_be_mark && base != nullptr && is_raised(word, *base)});
        if (!words.back().is_raised) base = &word;
        joint = word.has_space_after ? Joint::apart : Joint::touches;
    }
    read_runs(
        words, [](const Word& word) { return is_loose(*word.print); }, read_spaced);
    read_runs(
        words, [](const Word& word) { return word.is_raised; }, read_raised);
    return words;
}

/// For each line, the large initial that hangs to the left of it and the lines below; else null.
std::vector<const PrintedWord*> drop_caps_of(const std::vector<PrintedLine>& lines) {
    // A chart may have any number of lone letters, and they must not take quadratic time.
    constexpr size_t most_initials = 200;
    std::vector<const PrintedWord*> caps(lines.size());
    size_t initials = 0;
    for (const PrintedLine& initial : lines) {
        if (!is_lone_letter(initial) || ++initials > most_initials) continue;
        const PrintedWord& cap = initial.words[0];
        size_t highest = lines.size();
        float baseline = cap.baseline() + 1;
        for (size_t at = 0; at < lines.size(); ++at) {
            const PrintedWord& word = lines[at].words[0];
            if (word.direction() != cap.direction() || 1.5F * word.size() > cap.size()) continue;
            // A capital is about 0.7 of its font's size.
            if (std::abs(word.left() - cap.right()) < word.size() &&
                word.baseline() > cap.baseline() - 0.7F * cap.size() && word.baseline() < baseline) {
                highest = at;
                baseline = word.baseline();
            }
        }
        if (highest < lines.size()) caps[highest] = &cap;
    }
    return caps;
}

/// Whether both are lone letters that may be of one word: stacked, or spaced very widely.
bool spell_a_word(const PrintedLine& line, const PrintedLine& next) {
    if (!is_lone_letter(line) || !is_lone_letter(next) || next.direction != line.direction) return false;
    if (next.glyphs[0].follows_space) return false;
    const float step = next.baseline - line.baseline;
    return std::abs(next.left - line.left) < line.size / 2 ? step > 0 && step < 2 * line.size
                                                           : step == 0 && next.left > line.left;
}

bool ends_paragraph(const PrintedLine& line, const PrintedLine& next) {
    const float step = next.baseline - line.baseline;
    return next.direction != line.direction || step < -line.size ||
           step > 1.7F * std::max(line.size, next.size);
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

/// One way to read a page, and the places where it differs from the main text.
struct Reading {
    std::string text;
    std::vector<size_t> differences;

    void note_difference() { differences.push_back(text.size()); }

    /// Puts the last line, which starts at `start`, in the order of reading.
    void reorder(size_t start, bool is_read_from_right) {
        text.replace(start, text.npos,
                     in_order_of_reading(std::string_view(text).substr(start), is_read_from_right));
        if (std::erase_if(differences, [&](size_t place) { return place >= start; }) == 0) return;
        // The differences have moved, so the whole line counts as different.
        for (size_t place = start; place < text.size(); place = text.find(' ', place + 1))
            differences.push_back(place);
    }
};

struct PageWriter {
    Reading main;
    /// With spaced letters joined, and without note marks.
    Reading other;
    /// With raised marks as parts of their words.
    Reading joined;

    void add_line(const PrintedLine& line, const PrintedWord* drop_cap, double page_share) {
        const std::array starts = {main.text.size(), other.text.size(), joined.text.size()};
        if (drop_cap != nullptr) {
            other.note_difference();
            append_word(other.text, *drop_cap);
        }
        for (const Word& word : words_of(line)) add_word(word, word.print == line.words.data());
        if (page_share == 0 || right_to_left_share(line.glyphs) == 0) return;
        const bool is_read_from_right = starts_at_right(line.glyphs, page_share);
        main.reorder(starts[0], is_read_from_right);
        other.reorder(starts[1], is_read_from_right);
        joined.reorder(starts[2], is_read_from_right);
    }

    void add_word(const Word& word, bool is_first) {
        if (!is_first && word.joint != Joint::touches) main.text += ' ';
        const size_t start = main.text.size();
        append_word(main.text, *word.print);
        const std::string_view letters = std::string_view(main.text).substr(start);

        if (!is_first && (word.is_note_mark || word.joint == Joint::either)) other.note_difference();
        if (!word.is_note_mark) {
            if (!is_first && word.joint == Joint::apart) other.text += ' ';
            other.text += letters;
        }
        if (word.may_be_in_word) joined.note_difference();
        joined.text += letters;
        if (word.print->has_space_after) joined.text += ' ';
    }

    void end_line(const PrintedLine& line, const PrintedLine* next) {
        const std::string_view ending = next != nullptr && ends_paragraph(line, *next) ? "\n\n" : "\n";
        main.text += ending;
        joined.text += ending;
        if (next != nullptr && spell_a_word(line, *next)) {
            other.note_difference();
        } else {
            other.text += ending;
        }
    }
};

}  // namespace

Readings readings_of(std::vector<Glyph> glyphs) {
    const double page_share = right_to_left_share(glyphs);
    std::vector<PrintedLine> lines = find_lines(std::move(glyphs));
    const std::string furigana = take_furigana(lines);
    lines = in_reading_order(std::move(lines));
    const std::string line_numbers = take_line_numbers(lines);
    const std::vector<const PrintedWord*> caps = drop_caps_of(lines);
    PageWriter page;
    for (size_t at = 0; at < lines.size(); ++at) {
        page.add_line(lines[at], caps[at], page_share);
        page.end_line(lines[at], at + 1 < lines.size() ? &lines[at + 1] : nullptr);
    }
    return {std::move(page.main.text.append(line_numbers)),
            excerpts(page.other.text, page.other.differences) +
                excerpts(page.joined.text, page.joined.differences) + furigana};
}

}  // namespace windrow::formats
