#include "formats/packages/xml_roles.h"

#include <algorithm>
#include <initializer_list>

#include "formats/sdk/names.h"
#include "formats/sdk/running_text.h"

namespace windrow::formats {
namespace {

Role role_in_tei(std::string_view element, Role parent) {
    if (is_one_of(element, {"lb", "pb", "cb", "line"})) return Role::line;
    if (is_one_of(element, {"choice", "app", "subst"})) return Role::choice;
    if (element == "del") return Role::deleted;
    if (is_one_of(element, {"note", "fw", "figure", "rdg", "rdgGrp", "rt", "desc"})) return Role::aside;
    if (parent == Role::choice && is_one_of(element, {"sic", "abbr", "orig", "am"})) return Role::aside;
    if (is_inline_element(element) || is_one_of(element, {"sic", "abbr", "orig", "anchor", "ruby", "rb"}))
        return Role::letters;
    const bool is_block =
        is_one_of(element, {"p", "ab", "div", "head", "lg", "sp", "u", "item", "row", "entry", "bibl",
                            "person", "place", "teiHeader", "surface", "text"});
    return is_block ? Role::block : Role::words;
}

}  // namespace

Vocabulary vocabulary_within(std::string_view element, Vocabulary outer) {
    if (element == "svg") return Vocabulary::svg;
    if (element == "alto") return Vocabulary::alto;
    if (element == "PcGts") return Vocabulary::page;
    return element.starts_with("TEI") || element == "teiCorpus" ? Vocabulary::tei : outer;
}

Role role_of(std::string_view element, Vocabulary vocabulary, Role parent, bool is_in_sentence) {
    if (vocabulary == Vocabulary::tei) return role_in_tei(element, parent);
    if (vocabulary == Vocabulary::alto || vocabulary == Vocabulary::page) {
        if (element == "TextLine") return Role::line;
        // These repeat the text of their line.
        if (is_one_of(element, {"Word", "Glyph", "ALTERNATIVE"})) return Role::aside;
        return is_one_of(element, {"Page", "Description", "Metadata"}) ? Role::block : Role::words;
    }
    if (element == "lb") return Role::line;
    if (is_inline_element(element)) return Role::letters;
    if (is_in_sentence && is_one_of(element, {"note", "fn", "footnote", "indexterm", "rt"}))
        return Role::aside;
    // Corpora, transcripts and the output of OCR have an element for each word or line.
    return is_one_of(element, {"w", "word", "WORD", "tok", "token", "pc", "l", "line", "LINE", "s"})
               ? Role::words
               : Role::block;
}

bool is_about_layout(std::string_view attribute, Vocabulary vocabulary) {
    switch (vocabulary) {
        case Vocabulary::svg:
            return is_one_of(attribute, {"style", "class", "d", "points", "transform", "viewBox", "fill",
                                         "stroke", "x", "y", "width", "height"});
        case Vocabulary::alto:
            return is_one_of(attribute, {"ID", "HPOS", "VPOS", "WIDTH", "HEIGHT", "BASELINE", "POINTS", "WC",
                                         "CC", "GC", "STYLE", "STYLEREFS", "SUBS_TYPE"});
        case Vocabulary::page: return is_one_of(attribute, {"id", "points", "x", "y", "conf"});
        default: return false;
    }
}

}  // namespace windrow::formats
