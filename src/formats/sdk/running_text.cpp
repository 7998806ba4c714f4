#include "formats/sdk/running_text.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/ascii.h"
#include "base/simd.h"
#include "base/utf8.h"

namespace windrow::formats {
namespace {

/// A longer run of letters is a sentence in a script without spaces.
constexpr size_t longest_part = 64;

bool is_in_word(char c) {
    return is_alphanumeric(c) || !is_ascii(c);
}

std::string_view last_letters(std::string_view text) {
    text.remove_prefix(text.size() - std::min(text.size(), longest_part + 1));
    const std::string_view letters(std::find_if_not(text.rbegin(), text.rend(), is_in_word).base(),
                                   text.end());
    return letters.size() > longest_part ? "" : letters;
}

/// Those of print and of its transcriptions: the last two are the not sign and the hyphen of Fraktur.
size_t final_hyphen_size(std::string_view text) {
    for (const std::string_view hyphen : {"-", "\u00AD", "\u2010", "\u00AC", "\u2E17"}) {
        if (text.size() > hyphen.size() && text.ends_with(hyphen) &&
            is_in_word(text.end()[-1 - std::ssize(hyphen)]))
            return hyphen.size();
    }
    return 0;
}

}  // namespace

void RunningText::add(std::string_view piece) {
    if (goes_on_) {
        piece = {std::ranges::find_if_not(piece, is_space), piece.end()};
        if (piece.empty()) return;
        // The hyphen of "Anglo-Saxon" or "1914-18" stays.
        const bool starts_anew =
            is_digit(piece[0]) || (is_letter(piece[0]) && to_lower(piece[0]) != piece[0]);
        if (!starts_anew) text_.resize(text_.size() - final_hyphen_size(text_));
        ends_with_letter_ = !text_.empty() && is_in_word(text_.back());
        last_piece_size_ = text_.size();
        goes_on_ = is_apart_ = is_last_part_noted_ = false;
    }
    if (piece.empty()) return;
    if (is_apart_ && !text_.empty() && !is_space(text_.back()) && !is_space(piece[0])) text_ += ' ';
    const bool joins = !is_apart_ && ends_with_letter_ && is_in_word(piece[0]);
    if (joins) note_parts(piece);
    is_last_part_noted_ = joins && last_letters(piece).size() == piece.size();
    ends_with_letter_ = is_in_word(piece.back());
    last_piece_size_ = piece.size();
    is_apart_ = false;
    text_ += piece;
    for (size_t at = 0; (at = piece.find('\n', at)) != piece.npos; ++at) ++breaks_;
}

void RunningText::end_passage() {
    is_apart_ = true;
    goes_on_ = false;
}

void RunningText::end_line(bool is_within_word) {
    const size_t end = text_.find_last_not_of(" \t\n") + 1;
    is_apart_ = true;
    if (!is_within_word && final_hyphen_size(std::string_view(text_).substr(0, end)) == 0) return;
    breaks_ -= static_cast<int64_t>(count_byte(std::string_view(text_).substr(end), '\n'));
    text_.resize(end);
    goes_on_ = true;
}

std::string RunningText::take(size_t kept) {
    std::string taken = text_.substr(0, character_start(text_, text_.size() - std::min(kept, text_.size())));
    text_.erase(0, taken.size());
    return taken;
}

void RunningText::note_parts(std::string_view piece) {
    const std::string_view next(piece.begin(), std::ranges::find_if_not(piece, is_in_word));
    const std::string_view last =
        last_letters(std::string_view(text_).substr(text_.size() - std::min(text_.size(), last_piece_size_)));
    if (last.empty() || next.size() > longest_part) return;
    if (!is_last_part_noted_) word_parts_.append(last) += ' ';
    word_parts_.append(next) += ' ';
}

bool is_inline_element(std::string_view local_name) {
    static const std::unordered_set<std::string_view> names = {
        // XHTML
        "a", "b", "big", "code", "em", "font", "i", "small", "span", "strong", "sub", "sup", "tt", "u",
        // JATS, DocBook, DITA, SVG and the publishers' own
        "bold", "italic", "sc", "underline", "monospace", "roman", "styled-content", "named-content", "inf",
        "emphasis", "subscript", "superscript", "ph", "tspan", "small-caps", "Emphasis", "Subscript",
        "Superscript",
        // MathML
        "math", "mi", "mn", "mrow", "msub", "msup", "msubsup",
        // TEI
        "hi", "emph", "add", "am", "c", "corr", "damage", "ex", "expan", "g", "lem", "reg", "seg", "supplied",
        "unclear"};
    // For each first letter, a bit for each size. It spares most names the look-up.
    static const auto sizes = [] {
        std::array<uint32_t, 32> bits{};
        for (const std::string_view name : names) bits[name[0] & 31] |= 1U << name.size();
        return bits;
    }();
    return !local_name.empty() && (sizes[local_name[0] & 31] >> local_name.size() % 32 & 1) != 0 &&
           names.contains(local_name);
}

}  // namespace windrow::formats
