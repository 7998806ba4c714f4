#include "analysis/words/folding.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "base/ascii.h"
#include "base/error.h"
#include "base/simd.h"
#include "base/utf8.h"

namespace windrow::analysis {
namespace {

std::string normalize(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
    UErrorCode error = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer = form(error);
    std::string result;
    icu::StringByteSink<std::string> sink(&result);
    if (U_SUCCESS(error) != 0) {
        normalizer->normalizeUTF8(0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr, error);
    }
    if (U_FAILURE(error) != 0) throw Error(std::string("ICU cannot normalise text: ") + u_errorName(error));
    return result;
}

bool has_accents(int character) {
    UErrorCode error = U_ZERO_ERROR;
    const UScriptCode script = uscript_getScript(character, &error);
    return script == USCRIPT_LATIN || script == USCRIPT_GREEK || u_isdigit(character) != 0;
}

/// Letters whose stroke or ligature Unicode does not decompose, as people type them without it.
std::string_view plain_spelling(int character) {
    switch (character) {
        case U'æ': return "ae";
        case U'ð':
        case U'đ': return "d";
        case U'ħ': return "h";
        case U'ı': return "i";
        case U'ł': return "l";
        case U'ø': return "o";
        case U'œ': return "oe";
        case U'ŧ': return "t";
        default: return {};
    }
}

bool is_unspaced(int character) {
    switch (u_getIntPropertyValue(character, UCHAR_LINE_BREAK)) {
        case U_LB_IDEOGRAPHIC:
        case U_LB_CONDITIONAL_JAPANESE_STARTER:
        case U_LB_NONSTARTER:
        case U_LB_COMPLEX_CONTEXT:
        case U_LB_H2:
        case U_LB_H3:
        case U_LB_JL: return true;
        default: return false;
    }
}

bool is_mark(int character) {
    const int jamo = u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE);
    return (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0 ||
           u_hasBinaryProperty(character, UCHAR_GRAPHEME_EXTEND) != 0 || jamo == U_HST_VOWEL_JAMO ||
           jamo == U_HST_TRAILING_JAMO;
}

Role role_of(int character) {
    switch (character) {
        case 0x200B:  // A zero-width space.
        case U'ʼ':    // An apostrophe that Unicode calls a letter.
        case U'™':    // As words, these two would break the phrases they stand in.
        case U'℠': return Role::separator;
        default: break;
    }
    if (u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0) return Role::invisible;
    if (is_mark(character)) return Role::mark;
    if (u_isUAlphabetic(character) != 0 || u_isdigit(character) != 0) {
        const bool fullwidth = u_getIntPropertyValue(character, UCHAR_DECOMPOSITION_TYPE) == U_DT_WIDE;
        return !fullwidth && is_unspaced(character) ? Role::unspaced : Role::letter;
    }
    const bool may_spell_words = (U_GET_GC_MASK(character) & (U_GC_NO_MASK | U_GC_SO_MASK)) != 0;
    return may_spell_words ? Role::symbol : Role::separator;
}

std::string without_accents(std::string_view decomposed) {
    std::string plain;
    bool dropping_marks = false;
    for (size_t at = 0; at < decomposed.size();) {
        const int character = next_character(decomposed, at);
        if (!is_mark(character)) {
            dropping_marks = has_accents(character);
        } else if (dropping_marks) {
            continue;
        }
        const std::string_view spelling = plain_spelling(character);
        if (spelling.empty()) append_character(plain, character);
        plain += spelling;
    }
    return plain;
}

bool is_abjad_mark(int character) {
    return is_mark(character) &&
           std::ranges::any_of(
               std::array{USCRIPT_ARABIC, USCRIPT_HEBREW, USCRIPT_SYRIAC},
               [&](UScriptCode script) { return uscript_hasScript(character, script) != 0; }) &&
           // Syriac shares a few accents with Latin and other scripts, where they can make another letter.
           ublock_getCode(character) != UBLOCK_COMBINING_DIACRITICAL_MARKS;
}

/// Whether people leave the character out when they type the word. `base` is the last one that is no mark.
bool is_optional_sign(int character, int base) {
    switch (character) {
        case 0x0640:  // Tatweel, which only stretches a word.
        case U'ʹ':    // These five stand for soft signs and throat sounds in romanised names.
        case U'ʺ':
        case U'ʻ':
        case U'ʾ':
        case U'ʿ': return true;
        case 0x0308: return base == U'е';
        // On Cyrillic letters these show stress, except in the Macedonian letters ѓ and ќ.
        case 0x0300:
        case 0x0301: return ublock_getCode(base) == UBLOCK_CYRILLIC && base != U'г' && base != U'к';
        default: return is_abjad_mark(character);
    }
}

/// Letters that keyboards of one script give in several ways.
std::string_view usual_spelling(int character) {
    switch (character) {
        case 0x0671: return "\u0627";        // Alef wasla is alef.
        case 0x06A9: return "\u0643";        // Persian kaf is Arabic kaf.
        case 0x06CC: return "\u064A";        // Persian yeh is Arabic yeh.
        case 0x05F0: return "\u05D5\u05D5";  // Yiddish ligatures are their two letters.
        case 0x05F1: return "\u05D5\u05D9";
        case 0x05F2: return "\u05D9\u05D9";
        default: return {};
    }
}

std::string without_optional_signs(std::string_view decomposed) {
    std::string plain;
    int base = 0;
    for (size_t at = 0; at < decomposed.size();) {
        const int character = next_character(decomposed, at);
        if (!is_mark(character)) base = character;
        if (is_optional_sign(character, base)) continue;
        if (const std::string_view spelling = usual_spelling(character); !spelling.empty()) {
            plain += spelling;
        } else {
            append_character(plain,
                             u_isdigit(character) != 0 ? '0' + u_charDigitValue(character) : character);
        }
    }
    return plain;
}

}  // namespace

std::vector<Folded> fold_cluster(std::string_view cluster, Folding folding) {
    // Accents go before the case does: folding would turn the Greek iota subscript into a letter.
    std::string text = without_accents(normalize(cluster, icu::Normalizer2::getNFKDInstance));
    text = without_accents(normalize(fold_case(text), icu::Normalizer2::getNFDInstance));
    if (folding == Folding::optional_signs) text = without_optional_signs(text);
    text = normalize(text, icu::Normalizer2::getNFCInstance);

    std::vector<Folded> runs;
    for (size_t at = 0; at < text.size();) {
        const int character = next_character(text, at);
        Role role = role_of(character);
        if (role == Role::symbol) role = Role::separator;
        const bool joins =
            !runs.empty() && (role == Role::mark || (role == Role::letter && runs.back().role == role));
        if (!joins) runs.push_back({role, {}});
        append_character(runs.back().text, character);
    }
    return runs;
}

const Character& look_up_character(int character) {
    using Page = std::array<std::optional<Character>, 256>;
    thread_local std::vector<std::unique_ptr<Page>> pages((UCHAR_MAX_VALUE >> 8) + 1);
    static const Character stray_byte;
    if (character < 0) return stray_byte;

    std::unique_ptr<Page>& page = pages[character >> 8];
    if (!page) page = std::make_unique<Page>();
    std::optional<Character>& entry = (*page)[character & 255];
    if (!entry) {
        std::string text;
        append_character(text, character);
        entry = {role_of(character), {}};
        if (entry->role != Role::separator)
            entry->foldings = {fold_cluster(text, Folding::accents),
                               fold_cluster(text, Folding::optional_signs)};
    }
    return *entry;
}

std::string fold_case(std::string_view text) {
    std::string folded(text);
    fold_case_in_place(folded);
    return folded;
}

void fold_case_in_place(std::string& text) {
    ByteVector all{};
    size_t at = 0;
    for (; at + sizeof all <= text.size(); at += sizeof all) {
        const auto bytes = load<ByteVector>(&text[at]);
        store(&text[at], bytes | ((bytes >= 'A') & (bytes <= 'Z') & 0x20));
        all |= bytes;
    }
    bool is_plain = top_bits(all) == 0;
    for (char& c : std::span(text).subspan(at)) is_plain &= is_ascii(c = to_lower(c));
    if (!is_plain) text = normalize(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

}  // namespace windrow::analysis
