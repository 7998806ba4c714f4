#pragma once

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

/// A run of folded characters.
struct Folded {
    Role role;
    std::string text;
};

struct Character {
    Role role = Role::separator;
    std::vector<Folded> folded;
};

/// Cached, so cheap after the first time.
const Character& look_up_character(int character);

/// Folds the case, compatibility forms and Latin and Greek accents of a character with its marks.
std::vector<Folded> fold_cluster(std::string_view cluster);

/// Folds case and compatibility forms only, for values that are matched whole.
std::string fold_case(std::string_view text);
void fold_case_in_place(std::string& text);

}  // namespace windrow::analysis
