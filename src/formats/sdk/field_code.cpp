#include "formats/sdk/field_code.h"

#include <algorithm>
#include <initializer_list>

#include "base/ascii.h"
#include "base/parsing.h"
#include "formats/sdk/button_field.h"
#include "formats/sdk/take_word.h"

namespace windrow::formats {
namespace {

template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
    const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, test) - text.begin());
    text.remove_prefix(taken.size());
    return taken;
}

/// A word, or the text within quotation marks.
std::string_view take_argument(std::string_view& text) {
    text = trim(text);
    if (!take_prefix(text, "\"")) return take_word(text);
    const std::string_view quoted = take_while(text, [](char c) { return c != '"'; });
    take_prefix(text, "\"");
    return quoted;
}

/// A field doubles the backslashes of a path.
std::string with_single_backslashes(std::string_view text) {
    std::string single;
    while (!text.empty()) {
        single += text.front();
        text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
    }
    return single;
}

/// An equation is switches with arguments in brackets, such as \f(1,2). Furigana is one too:
/// \* jc2 \o\ad(\s\up 9(READING),BASE).
FieldWords words_of_equation(std::string_view code) {
    FieldWords words;
    bool is_furigana = false;
    int depth = 0;
    while (!code.empty()) {
        std::string& text = is_furigana && depth > 1 ? words.aside : words.shown;
        if (take_prefix(code, "\\*")) {
            const std::string_view format = take_argument(code);
            is_furigana = is_furigana || format.starts_with("jc") || format.starts_with("hps");
        } else if (code.size() > 1 && code[0] == '\\' && is_letter(code[1])) {
            code.remove_prefix(1);
            take_while(code, is_letter);
            take_while(code, [](char c) { return c == ' ' || c == '-' || is_digit(c); });
        } else if (std::string_view("(),;").find(code[0]) != std::string_view::npos) {
            depth += code[0] == '(' ? 1 : code[0] == ')' ? -1 : 0;
            if (!is_furigana && !text.ends_with(' ')) text += ' ';
            code.remove_prefix(1);
        } else {
            if (code.size() > 1) take_prefix(code, "\\");
            text += code[0];
            code.remove_prefix(1);
        }
    }
    if (is_furigana) words.shown = std::string(trim(words.shown));
    return words;
}

/// Its target and tooltip, without the place in the target.
std::string words_of_hyperlink(std::string_view arguments) {
    std::string words;
    while (!trim(arguments).empty()) {
        const std::string_view argument = take_argument(arguments);
        if (argument == "\\l" || argument == "\\t" || argument == "\\*") {
            take_argument(arguments);
        } else if (argument.size() != 2 || argument[0] != '\\') {
            words += (words.empty() ? "" : " ") + with_single_backslashes(argument);
        }
    }
    return words;
}

}  // namespace

FieldWords words_of_field(std::string_view instruction) {
    if (const std::string_view caption = button_text(instruction); !caption.empty())
        return {.aside = std::string(caption)};
    std::string_view arguments = trim(instruction);
    const std::string_view name = take_while(arguments, is_letter);
    if (is_one_of_ignoring_case(name, {"EQ"})) return words_of_equation(arguments);
    if (is_one_of_ignoring_case(name, {"HYPERLINK"})) return {.aside = words_of_hyperlink(arguments)};
    // What these quote is a format, or the name of a style or font.
    if (is_one_of_ignoring_case(
            name, {"TOC", "INDEX", "DATE", "TIME", "CREATEDATE", "SAVEDATE", "PRINTDATE", "SYMBOL"}))
        return {};
    const bool has_words =
        is_one_of_ignoring_case(name, {"INCLUDETEXT", "INCLUDEPICTURE", "INCLUDE", "IMPORT", "LINK", "DDE",
                                       "DDEAUTO", "DATABASE", "RD", "SET", "XE", "TC"}) ||
        arguments.find_first_of("\"@/") != std::string_view::npos ||
        arguments.find("\\\\") != std::string_view::npos;
    return {.aside = has_words ? with_single_backslashes(trim(instruction)) : ""};
}

}  // namespace windrow::formats
