#include "analysis/words/periods.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "analysis/words/values.h"
#include "analysis/words/words.h"
#include "base/ascii.h"
#include "base/parsing.h"

namespace windrow::analysis {
namespace {

/// Year 0 is 1 BC.
Period of_years(int first, int last) {
    const auto start_of = [](int year) {
        return std::chrono::sys_seconds(std::chrono::sys_days(std::chrono::year(year) / 1 / 1))
            .time_since_epoch()
            .count();
    };
    return {start_of(first), start_of(last + 1) - 1};
}

int ordinal_in(const std::string& word) {
    constexpr auto names = std::to_array<std::string_view>(
        {"first",     "second",    "third",       "fourth",     "fifth",      "sixth",      "seventh",
         "eighth",    "ninth",     "tenth",       "eleventh",   "twelfth",    "thirteenth", "fourteenth",
         "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth"});
    const auto* name = std::ranges::find(names, word);
    return name != names.end() ? static_cast<int>(name - names.begin()) + 1
           : word.size() <= 4  ? number_in<int>(word)
                               : 0;
}

std::optional<Period> read_one(std::string_view text, std::string_view style) {
    std::string plain(text);
    std::erase(plain, '.');
    const std::vector<std::string> words = split_words(plain);
    const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    const bool is_before_era = has("bc") || has("bce");
    for (size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (int century = at > 0 && word == "century" ? ordinal_in(words[at - 1]) : 0; century > 0) {
            if (at > 1 && words[at - 2] == "twenty") century += 20;
            return is_before_era ? of_years(1 - 100 * century, 100 - 100 * century)
                                 : of_years(100 * century - 99, 100 * century);
        }
        const int year = word.size() <= 5 ? number_in<int>(word) : 0;
        if (word.size() == 5 && word.ends_with("0s") && year >= 1000 && !is_before_era)
            return of_years(year, year + 9);
        if (year > 0 && word.size() <= 4 && std::ranges::all_of(word, is_digit) &&
            (is_before_era || has("ad") || has("ce")))
            return is_before_era ? of_years(1 - year, 1 - year) : of_years(year, year);
    }
    return parse_period(read_date(text, style).text);
}

}  // namespace

std::optional<Period> read_period(std::string_view text, std::string_view style) {
    const std::string lower = to_lower(text);
    const std::string_view all = lower;
    for (const std::string_view joint : {" to ", " until ", " and ", "..", "–", " - ", "/", "-"}) {
        const size_t at = all.find(joint);
        // A slash or hyphen that comes twice lies within dates.
        if (at == std::string_view::npos || all.find(joint, at + 1) != std::string_view::npos) continue;
        const std::optional<Period> last = read_one(all.substr(at + joint.size()), style);
        // In "500 to 400 BC", the era is that of both.
        const std::optional<Period> first = read_one(
            std::string(all.substr(0, at)) + (last && last->last < of_years(1, 1).first ? " bc" : ""), style);
        if (first && last && first->first <= last->last) return Period{first->first, last->last};
    }
    return read_one(all, style);
}

}  // namespace windrow::analysis
