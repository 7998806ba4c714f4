#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What characters beyond ASCII mean to words.
namespace windrow::analysis {

enum class Role : uint8_t {
    separator,
    letter,     ///< Joins its neighbours in a word. Digits too.
    unspaced,   ///< A word by itself, as its script has no spaces.
    symbol,     ///< Stands for words of its own: ½, ㈱.
    mark,       ///< Belongs to the character before.
    invisible,  ///< Neither shows nor separates: a soft hyphen.
};

/// How much is folded. An index keeps the rules that it was built with.
enum class Folding : uint8_t {
    /// Case, compatibility forms, and accents on Latin and Greek letters.
    accents,
    /// Also the signs that people leave out when they type Arabic, Hebrew, Cyrillic or a romanised name.
    optional_signs,
    newest = optional_signs,
};

/// A run of folded characters.
struct Folded {
    Role role;
    std::string text;
};

struct Character {
    Role role = Role::separator;
    /// For each Folding. Empty for a character that folds to nothing.
    std::array<std::vector<Folded>, 2> foldings;

    const std::vector<Folded>& folded(Folding folding) const {
        return foldings[static_cast<size_t>(folding)];
    }
};

/// Cached, so cheap after the first time.
const Character& look_up_character(int character);

/// Folds a character with its marks.
std::vector<Folded> fold_cluster(std::string_view cluster, Folding folding);

/// Folds case and compatibility forms only, for values that are matched whole.
std::string fold_case(std::string_view text);
void fold_case_in_place(std::string& text);

}  // namespace windrow::analysis
