#include "search/ranking/unspaced.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "analysis/words/terms.h"
#include "base/error.h"
#include "base/utf8.h"

namespace windrow::search {
namespace {

int first_character(std::string_view word) {
    size_t at = 0;
    return next_character(word, at);
}

bool needs_dictionary(std::string_view word) {
    return u_getIntPropertyValue(first_character(word), UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

/// Tells where the words of a text end.
class WordBreaks {
  public:
    explicit WordBreaks(std::string_view text) {
        UErrorCode error = U_ZERO_ERROR;
        text_.adoptInstead(utext_openUTF8(nullptr, text.data(), std::ssize(text), &error));
        breaks_.adoptInstead(ubrk_open(UBRK_WORD, "", nullptr, 0, &error));
        ubrk_setUText(breaks_.getAlias(), text_.getAlias(), &error);
        if (U_FAILURE(error) != 0) throw Error(std::string("ICU cannot find words: ") + u_errorName(error));
    }

    bool has(size_t offset) const {
        return ubrk_isBoundary(breaks_.getAlias(), static_cast<int32_t>(offset)) != 0;
    }

  private:
    icu::LocalUTextPointer text_;
    icu::LocalUBreakIteratorPointer breaks_;
};

}  // namespace

bool is_unspaced(std::string_view word) {
    const int character = first_character(word);
    return character >= 0x80 && analysis::look_up_character(character).role == analysis::Role::unspaced;
}

std::vector<std::vector<std::string>> split_into_units(std::string_view text, const Schema& schema) {
    std::vector<std::vector<std::string>> units;
    std::optional<WordBreaks> breaks;
    std::string before;
    size_t end_before = 0;
    for (analysis::WordScanner scanner(text, analysis::folding_of(schema)); scanner.next();) {
        const std::string word(scanner.word());
        const bool follows = schema.positions && !before.empty() && scanner.begin() <= end_before &&
                             is_unspaced(word) && needs_dictionary(word) == needs_dictionary(before);
        if (follows && needs_dictionary(word) &&
            !(breaks ? *breaks : breaks.emplace(text)).has(scanner.begin())) {
            units.back().push_back(word);
        } else {
            if (follows && !needs_dictionary(word)) units.push_back({before, word});
            units.push_back({word});
        }
        before = is_unspaced(word) ? word : "";
        end_before = scanner.end();
    }
    return units;
}

}  // namespace windrow::search
