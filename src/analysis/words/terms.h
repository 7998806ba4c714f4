#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/words/words.h"
#include "model/document.h"
#include "model/field_table.h"
#include "model/schema.h"

// From a document's spans to the terms of the full-text index.
namespace windrow::analysis {

/// The unused positions between two values, and so the widest proximity window.
constexpr uint32_t value_gap = 1000;

constexpr size_t longest_plain_term = 128;

/// A longer term is indexed as its start, '#' and a hash of the whole. Shorter ones come back unchanged.
std::string shorten_term(std::string_view term);
/// The start that shorten_term leaves as it is in every term.
std::string_view unshortened_start(std::string_view term);

/// The filter term for a value of an exact field.
std::string exact_term(const FieldInfo& field, std::string_view value);

inline Folding folding_of(const Schema& schema) {
    return schema.analysis < 2 ? Folding::accents : Folding::optional_signs;
}

/// Makes the stop words, as a job gives them, into sorted words of the schema's analysis.
void fold_stop_words(Schema& schema);

/// For a folded word, without a prefix.
inline bool is_stop_word(std::string_view word, const Schema& schema) {
    return std::binary_search(schema.stop_words.begin(), schema.stop_words.end(), word);
}

/// Calls `take(span, position)` for each span whose words are indexed, with the position before its first.
/// `take` returns how many words it has. Returns the last position, from which those of an item's next part
/// count on.
template <class Take>
uint32_t for_each_worded_span(std::string_view document, const Schema& schema, Take take) {
    if (!schema.fulltext) return 0;
    DocumentReader reader(document);
    uint32_t position = 0;
    for (Span span; reader.next(span);) {
        if (schema.info(span.field).indexing != Indexing::words) continue;
        if (!span.continues && (position > 0 || reader.header().part > 0)) position += value_gap;
        position += take(span, position);
    }
    return position;
}

/// Calls `take(scanner, span, position)` for each indexed word of a document, with the field's prefix before
/// it. Positions start at 1, and a stop word uses one up. Returns the last.
template <class Take>
uint32_t for_each_word(std::string_view document, const Schema& schema, Take take) {
    const bool has_stop_words = !schema.stop_words.empty();
    return for_each_worded_span(document, schema, [&](const Span& span, uint32_t position) {
        const std::string_view prefix = schema.info(span.field).prefix;
        uint32_t words = 0;
        for (WordScanner scanner(span.text, folding_of(schema), prefix); scanner.next();) {
            ++words;
            if (has_stop_words && is_stop_word(scanner.word().substr(prefix.size()), schema)) continue;
            take(scanner, span, position + words);
        }
        return words;
    });
}

}  // namespace windrow::analysis
