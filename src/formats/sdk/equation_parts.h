#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// The structure of Office's equations (OMML). RTF has the same names, as control words after an m.
namespace windrow::formats {

struct EquationPart {
    std::string_view name;
    /// Stands before its text.
    std::string_view opening = " ";
    /// Whether it is set off from its neighbours. An accent, or the base of a subscript, may lie within a
    /// word.
    bool is_set_off = true;
};

/// An operand. It is set off if the part that holds it is.
constexpr std::string_view equation_operand = "e";

// clang-format off
inline constexpr auto equation_parts = std::to_array<EquationPart>({
    {"oMath"}, {"f"}, {"num"}, {"den", " / "}, {"sub", " _ "}, {"sup", " ^ "}, {"rad", " √ "}, {"deg"},
    {"d"}, {"eqArr"}, {"func"}, {"fName"}, {"groupChr"}, {"limLow"}, {"limUpp"}, {"lim"}, {"m"}, {"mr"},
    {"nary"}, {"sPre"}, {equation_operand},
    {"acc", "", false}, {"bar", "", false}, {"box", "", false}, {"borderBox", "", false}, {"phant", "", false},
    {"sSub", "", false}, {"sSup", "", false}, {"sSubSup", "", false},
});
// clang-format on

/// Requires a name from the list.
constexpr const EquationPart& equation_part(std::string_view name) {
    return *std::find_if(equation_parts.begin(), equation_parts.end(),
                         [&](const EquationPart& part) { return part.name == name; });
}

}  // namespace windrow::formats
