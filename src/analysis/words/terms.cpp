#include "analysis/words/terms.h"

#include <algorithm>
#include <set>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/utf8.h"
#include "model/field_table.h"

namespace windrow::analysis {

std::string_view unshortened_start(std::string_view term) {
    constexpr size_t kept = 64;
    return term.substr(0, character_start(term, kept));
}

std::string shorten_term(std::string_view term) {
    if (term.size() <= longest_plain_term) return std::string(term);
    return std::string(unshortened_start(term)) + '#' + to_hex(hash128(term));
}

void fold_stop_words(Schema& schema) {
    std::set<std::string> folded;
    for (const std::string& given : schema.stop_words) {
        // Stock lists hold "don't" and "i.e.", but no one means to lose "don" by that.
        const std::vector<std::string> words = split_words(given, folding_of(schema));
        if (words.size() == 1) folded.insert(words[0]);
    }
    schema.stop_words.assign(folded.begin(), folded.end());
}

std::string exact_term(const FieldInfo& field, std::string_view value) {
    std::string term = std::string(field.prefix) + fold_case(escape_stray_bytes(trim(value)));
    // Glass would need a NUL escaped.
    std::replace(term.begin(), term.end(), '\0', ' ');
    return shorten_term(term);
}

}  // namespace windrow::analysis
