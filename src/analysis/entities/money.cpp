#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "analysis/entities/entity_readers.h"
#include "base/ascii.h"
#include "base/bytes.h"

namespace windrow::analysis {
namespace {

using Named = std::pair<std::string_view, std::string_view>;

constexpr auto signs = std::to_array<Named>({{"$", "USD"},
                                             {"€", "EUR"},
                                             {"£", "GBP"},
                                             {"¥", "JPY"},
                                             {"₹", "INR"},
                                             {"₽", "RUB"},
                                             {"₩", "KRW"},
                                             {"₪", "ILS"},
                                             {"US$", "USD"},
                                             {"C$", "CAD"},
                                             {"CA$", "CAD"},
                                             {"A$", "AUD"},
                                             {"AU$", "AUD"},
                                             {"NZ$", "NZD"},
                                             {"HK$", "HKD"},
                                             {"S$", "SGD"},
                                             {"R$", "BRL"}});

constexpr auto words = std::to_array<Named>({{"dollars", "USD"},
                                             {"dollar", "USD"},
                                             {"euros", "EUR"},
                                             {"euro", "EUR"},
                                             {"usd", "USD"},
                                             {"eur", "EUR"},
                                             {"gbp", "GBP"},
                                             {"yen", "JPY"}});

/// Not those that are also common words or names, such as ALL, PHP, TRY and RON.
constexpr auto codes = std::to_array<std::string_view>(
    {"AED", "ARS", "AUD", "BRL", "BTC", "CAD", "CHF", "CLP", "CNY", "CZK", "DEM", "DKK", "EGP", "EUR",
     "FRF", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "JPY", "KRW", "KWD", "MXN", "MYR", "NGN", "NOK",
     "NZD", "PLN", "QAR", "RMB", "RUB", "SAR", "SEK", "SGD", "THB", "TWD", "UAH", "USD", "ZAR"});

constexpr auto multipliers = std::to_array<std::pair<std::string_view, double>>({{"k", 1e3},
                                                                                 {"thousand", 1e3},
                                                                                 {"m", 1e6},
                                                                                 {"mm", 1e6},
                                                                                 {"mn", 1e6},
                                                                                 {"mio", 1e6},
                                                                                 {"million", 1e6},
                                                                                 {"b", 1e9},
                                                                                 {"bn", 1e9},
                                                                                 {"billion", 1e9},
                                                                                 {"trillion", 1e12}});

size_t space_size(std::string_view text) {
    return text.starts_with(' ') ? 1 : text.starts_with("\u00A0") ? 2 : text.starts_with("\u202F") ? 3 : 0;
}

/// Up to a length that no word looked for has.
std::string_view first_word(std::string_view text) {
    text = text.substr(0, 12);
    return {text.begin(), std::ranges::find_if_not(text, is_letter)};
}

/// Moves past a currency's sign, code or name, and gives its code.
std::string_view take_currency(std::string_view& text, bool is_after_amount) {
    const std::string_view word = first_word(text);
    const auto take = [&](size_t size, std::string_view code) {
        text.remove_prefix(size);
        return code == "RMB" ? "CNY" : code;
    };
    if (word.size() < 3) {
        for (const auto& [sign, code] : signs) {
            if (text.starts_with(sign)) return take(sign.size(), code);
        }
        return {};
    }
    const auto* code = std::ranges::lower_bound(codes, word);
    if (code != codes.end() && *code == word) return take(3, *code);
    for (const auto& [name, meant] : words) {
        if (is_after_amount && equal_ignoring_case(word, name)) return take(word.size(), meant);
    }
    return {};
}

struct Figure {
    long double digits = 0;
    /// The digits after the last mark, which is a dot or a comma if it may be the decimal one.
    size_t last_digits = 0;
    char last_mark = 0;
    char earlier_mark = 0;
    size_t first_digits = 0;
};

/// Moves past digits and the marks between them. Spaces count as marks only before three digits.
Figure take_figure(std::string_view& text, bool allow_spaces) {
    constexpr size_t longest = 24;
    Figure figure;
    for (const size_t start = text.size(); start - text.size() < longest;) {
        size_t gap = 0;
        if (figure.first_digits > 0) {
            const bool is_mark = text.starts_with('.') || text.starts_with(',') || text.starts_with('\'');
            gap = is_mark ? 1 : allow_spaces || !text.starts_with(' ') ? space_size(text) : 0;
        }
        const std::string_view rest = text.substr(gap, longest);
        const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, is_digit));
        const char mark = gap == 0 ? '\0' : text[0] == '.' || text[0] == ',' ? text[0] : ' ';
        if (run.empty() || (mark == ' ' && (run.size() != 3 || figure.first_digits > 3))) break;
        // What follows a fraction, or a comma and a long number, is the next cell of a row.
        const bool had_fraction = figure.last_mark == '.' && figure.last_digits != 3;
        if (had_fraction || (mark == ',' && run.size() > 3)) break;
        for (const char c : run) figure.digits = figure.digits * 10 + (c - '0');
        if (figure.first_digits == 0) figure.first_digits = run.size();
        figure.earlier_mark = figure.last_mark;
        figure.last_mark = mark;
        figure.last_digits = run.size();
        text.remove_prefix(gap + run.size());
    }
    return figure;
}

/// "1,250" has thousands. So has "1.250", except in the currencies that are written with a decimal dot.
bool has_fraction(const Figure& figure, std::string_view currency, bool is_multiplied) {
    constexpr auto dotted = std::to_array<std::string_view>({"", "USD", "GBP", "CAD", "AUD", "BTC", "KWD"});
    if (figure.last_mark != '.' && figure.last_mark != ',') return false;
    if (figure.last_digits != 3 || figure.digits < 1000 || figure.first_digits > 3) return true;
    if (figure.earlier_mark != 0) return figure.earlier_mark != figure.last_mark;
    return figure.last_mark == '.' && (is_multiplied || std::ranges::count(dotted, currency) > 0);
}

}  // namespace

std::string Money::key() const {
    return std::string(bytes_of(__builtin_bswap64(amount))) += currency;
}

std::optional<Money> read_money(std::string_view text) {
    std::string_view rest = text;
    std::string_view currency = take_currency(rest, false);
    if (!currency.empty()) rest.remove_prefix(space_size(rest));
    // As in "CAD $5".
    if (!currency.empty() && is_letter(text[0]) && rest.starts_with('$')) rest.remove_prefix(1);
    if (rest.empty() || !is_digit(rest[0])) return std::nullopt;
    const Figure figure = take_figure(rest, currency != "USD" && currency != "GBP");

    double multiplier = 1;
    std::string_view after = rest.substr(space_size(rest));
    const std::string_view word = first_word(after);
    const bool is_lone_letter = word.size() == 1 && after.size() < rest.size();
    for (const auto& [name, factor] : multipliers) {
        if (is_lone_letter || !equal_ignoring_case(word, name)) continue;
        multiplier = factor;
        rest = after.substr(word.size());
    }
    if (currency.empty()) {
        after = rest.substr(space_size(rest));
        const std::string_view found = take_currency(after, true);
        // In "2001 $5", the currency belongs to the number after it.
        const std::string_view next = after.substr(space_size(after));
        if (!found.empty() && (next.empty() || !is_digit(next[0])))
            std::tie(currency, rest) = std::pair(found, after);
    }
    long double amount = figure.digits * multiplier * 10'000;
    if (has_fraction(figure, currency, multiplier > 1)) amount /= std::pow(10.0L, figure.last_digits);
    if (amount >= 1e19L || (!rest.empty() && is_digit(rest[0]))) return std::nullopt;
    return Money{text.size() - rest.size(), static_cast<uint64_t>(std::round(amount)), currency};
}

}  // namespace windrow::analysis
