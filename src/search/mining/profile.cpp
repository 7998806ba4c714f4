#include "search/mining/profile.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unicode/uloc.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"
#include "search/mining/prose.h"

namespace windrow::search {
namespace {

/// Its tables take six megabytes, which most commands never need.
void* libcld2() {
    static void* const library = ::dlopen("libcld2.so.0", RTLD_NOW | RTLD_LOCAL);
    return library;
}

/// The names and types are those of compact_lang_det.h and lang_script.h, where a Language is an enum.
template <class Function>
Function* function_named(const char* name) {
    void* found = has_language_library() ? ::dlsym(libcld2(), name) : nullptr;
    if (found == nullptr)
        throw Error("languages and reading levels need the library libcld2, which is not installed");
    return reinterpret_cast<Function*>(found);
}

std::string detect_language(const std::string& text) {
    static const auto detect = function_named<int(const char*, int, bool, int*, int*, int*, bool*)>(
        "_ZN4CLD224ExtDetectLanguageSummaryEPKcibPNS_8LanguageEPiS4_Pb");
    static const auto code_of = function_named<const char*(int)>("_ZN4CLD212LanguageCodeENS_8LanguageE");
    std::array<int, 3> languages{};
    std::array<int, 3> shares{};
    int letters = 0;
    bool is_reliable = false;
    const std::string_view code = code_of(detect(text.c_str(), static_cast<int>(text.size()), true,
                                                 languages.data(), shares.data(), &letters, &is_reliable));
    // CLD2 has two outdated codes, "zh-Hant" for traditional Chinese, and such as "xx-Runr" for a bare
    // script.
    if (code == "un" || code.starts_with("xx")) return {};
    return std::string(code == "iw" ? "he" : code == "jw" ? "jv" : code.substr(0, code.find('-')));
}

/// Counts the runs of vowels, less a silent ending as in "made", "moved" and "makes".
size_t count_syllables(std::string_view word) {
    const auto is_vowel = [](char c) { return std::string_view("aeiouy").find(c) != std::string_view::npos; };
    size_t runs = 0;
    for (size_t at = 0; at < word.size(); ++at)
        runs += is_vowel(word[at]) && (at == 0 || !is_vowel(word[at - 1])) ? 1 : 0;
    const size_t e = word.rfind('e');
    if (e == std::string_view::npos || e < 2 || is_vowel(word[e - 1])) return std::max<size_t>(runs, 1);
    const std::string_view ending = word.substr(e);
    const auto follows = [&](std::string_view letters) {
        return letters.find(word[e - 1]) != std::string_view::npos;
    };
    const bool is_syllabic_l = word[e - 1] == 'l' && !is_vowel(word[e - 2]) && word[e - 2] != 'l';
    const bool is_silent = !is_syllabic_l && (ending == "e" || (ending == "ed" && !follows("td")) ||
                                              (ending == "es" && !follows("sxzcgh")));
    return std::max<size_t>(runs - (is_silent ? 1 : 0), 1);
}

bool is_abbreviation(std::string_view word) {
    return word.size() == 1 || is_one_of_ignoring_case(word, {"mr", "mrs", "ms", "dr", "st", "prof", "vs"});
}

std::optional<double> flesch_kincaid_grade(std::string_view text) {
    constexpr std::string_view curly_apostrophe = "’";
    double words = 0;
    double syllables = 0;
    double sentences = 0;
    for (size_t at = 0; at < text.size();) {
        std::string word;
        for (; at < text.size(); ++at) {
            const size_t apostrophe = text[at] == '\'' ? 1
                                      : text.substr(at).starts_with(curly_apostrophe)
                                          ? curly_apostrophe.size()
                                          : 0;
            if (is_alphanumeric(text[at])) {
                word += to_lower(text[at]);
            } else if (apostrophe > 0 && at + apostrophe < text.size() && is_letter(text[at + apostrophe])) {
                at += apostrophe - 1;
            } else {
                break;
            }
        }
        const size_t gap_start = at;
        while (at < text.size() && !is_alphanumeric(text[at])) ++at;
        if (word.empty()) continue;
        const std::string_view gap = text.substr(gap_start, at - gap_start);
        const bool has_stop = gap.find_first_of("!?") != std::string_view::npos ||
                              (gap.find('.') != std::string_view::npos && !is_abbreviation(word));
        ++words;
        syllables += static_cast<double>(count_syllables(word));
        if (at == text.size() || std::ranges::count(gap, '\n') > 1 ||
            (has_stop && std::ranges::any_of(gap, is_space)))
            ++sentences;
    }
    if (words == 0) return std::nullopt;
    return 0.39 * words / sentences + 11.8 * syllables / words - 15.59;
}

}  // namespace

index::ColumnValues Profile::values_of(std::string_view field) const {
    const std::string text = field == "language" ? language
                             : reading_level     ? fmt::format("{:.1f}", *reading_level)
                                                 : "";
    return text.empty() ? index::ColumnValues() : index::ColumnValues{{text}};
}

std::span<const ColumnField> profile_fields() {
    static const std::array<ColumnField, 2> profile = {
        {{"language", "exact", false, std::string(profile_maker)},
         {"reading_level", "number", false, std::string(profile_maker)}}};
    return profile;
}

const ColumnField* find_profile_field(std::string_view name) {
    const auto found = std::ranges::find(profile_fields(), name, &ColumnField::name);
    return found == profile_fields().end() ? nullptr : &*found;
}

bool has_language_library() {
    return libcld2() != nullptr;
}

Profile take_profile(const index::Index& index, RowRef item) {
    constexpr size_t most_bytes = size_t{256} << 10;
    const std::string text = start_of_prose(index, item, most_bytes);
    Profile profile{detect_language(text)};
    if (profile.language == "en") profile.reading_level = flesch_kincaid_grade(text);
    return profile;
}

std::string language_code(std::string_view given) {
    std::string name = to_lower(trim(given));
    if (name.find_first_of("*?") != std::string::npos) return name;
    for (const char* const* code = uloc_getISOLanguages(); *code != nullptr; ++code) {
        if (name == *code && name.size() == 2) return name;
    }
    for (const char* const* code = uloc_getISOLanguages(); *code != nullptr; ++code) {
        std::array<UChar, 64> english{};
        UErrorCode error = U_ZERO_ERROR;
        const int32_t size = uloc_getDisplayLanguage(*code, "en", english.data(), english.size(), &error);
        const std::u16string_view shown(english.data(), U_SUCCESS(error) != 0 ? size : 0);
        const auto is_same = [](char a, char16_t b) {
            return b < 0x80 && a == to_lower(static_cast<char>(b));
        };
        if (name == *code || name == uloc_getISO3Language(*code) || std::ranges::equal(name, shown, is_same))
            return *code;
    }
    throw UsageError("language: takes a code such as de, or an English name such as German");
}

}  // namespace windrow::search
