#include "analysis/words/terms.h"

#include <algorithm>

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

std::string exact_term(const FieldInfo& field, std::string_view value) {
    std::string term = std::string(field.prefix) + fold_case(escape_stray_bytes(trim(value)));
    // Glass would need a NUL escaped.
    std::replace(term.begin(), term.end(), '\0', ' ');
    return shorten_term(term);
}

}  // namespace windrow::analysis
