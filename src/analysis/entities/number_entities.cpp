#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/entities/entity_readers.h"
#include "base/ascii.h"

namespace windrow::analysis {
namespace {

/// The runs of digits in a number that is written with spaces, dashes, dots or brackets.
class Groups {
  public:
    struct Group {
        std::string_view digits;
        /// What stands between it and the one before: a space for any space, and a hyphen for any dash.
        char separator;
        size_t end;
        /// Of this group and those before.
        size_t total;
    };

    explicit Groups(std::string_view text) : text_(text) {
        for (size_t at = 0, total = 0; count_ < all_.size();) {
            char separator = 0;
            const size_t start = skip_separator(at, separator);
            for (at = start; at < text.size() && is_digit(text[at]) && at - start <= 20;) ++at;
            if (at == start) break;
            all_[count_++] = {text.substr(start, at - start), separator, at, total += at - start};
        }
    }

    size_t size() const { return count_; }
    const Group& operator[](size_t number) const { return all_[number]; }

    bool has_sizes(size_t first, std::initializer_list<size_t> sizes) const {
        return first + sizes.size() <= count_ &&
               std::ranges::all_of(sizes, [&](size_t size) { return all_[first++].digits.size() == size; });
    }

    /// Whether a number that ends with this group is not just the start of a word, a time or a longer number.
    bool can_end_at(size_t number) const {
        const std::string_view after = text_.substr(all_[number].end);
        const bool goes_on = after.size() > 1 && is_digit(after[1]);
        if (after.empty() || (after[0] == 'x' && goes_on)) return true;
        return !is_alphanumeric(after[0]) && after[0] != '@' && after[0] != '%' &&
               !(goes_on && (after[0] == '-' || after[0] == '.' || after[0] == ':'));
    }

  private:
    size_t skip_separator(size_t at, char& separator) const {
        constexpr auto forms = std::to_array<std::pair<std::string_view, char>>(
            {{"\u00A0", ' '}, {"\u202F", ' '}, {"\u2010", '-'}, {"\u2011", '-'}, {"\u2013", '-'}});
        for (int step = 0; step < 3 && at < text_.size() && !is_alphanumeric(text_[at]); ++step) {
            char c = text_[at];
            size_t size = 1;
            if (!is_ascii(c)) {
                for (const auto& [form, plain] : forms) {
                    if (text_.substr(at).starts_with(form)) std::tie(c, size) = std::pair(plain, form.size());
                }
            }
            const bool is_repeated = c == separator || (c == ' ' && separator == '.');
            if (is_repeated || std::string_view(" -./()").find(c) == std::string_view::npos) break;
            separator = c;
            at += size;
        }
        return at;
    }

    std::string_view text_;
    std::array<Group, 8> all_;
    size_t count_ = 0;
};

/// Each of these three gives the number of groups that make a phone number, or 0.
size_t international_groups(const Groups& groups) {
    const bool is_decimal = groups.size() > 1 && groups[1].separator == '.' && groups[1].digits.size() < 9 &&
                            (groups.size() == 2 || groups[2].separator != '.');
    if (groups.size() == 0 || groups[0].digits[0] == '0' || is_decimal) return 0;
    const bool is_american = groups[0].digits[0] == '1';
    size_t count = 0;
    for (size_t number = 0, zeros = 0; number < groups.size(); ++number) {
        zeros += number == 1 && groups[1].digits[0] == '0';
        const size_t digits = groups[number].total - zeros;
        if (digits > (is_american ? 11 : 15)) break;
        if (digits < (is_american ? 11 : 8) || !groups.can_end_at(number)) continue;
        // After a space, or once it is as long as most, more digits are likely another matter.
        if (count > 0 && (groups[number].separator == '(' || groups[number].separator == '/')) break;
        count = number + 1;
        if (digits >= 12) break;
    }
    return count;
}

size_t national_groups(const Groups& groups) {
    const size_t first = groups[0].digits == "1" ? 1 : 0;
    const bool has_brackets = groups.has_sizes(first, {3, 7}) && groups[first + 1].separator != '.' &&
                              groups[first].separator == '(';
    if ((groups.has_sizes(first, {3, 3, 4}) || has_brackets) && groups[first].digits[0] >= '2')
        return first + (has_brackets ? 2 : 3);

    // Elsewhere a number starts with a trunk zero, as does a date.
    const std::string_view area = groups[0].digits;
    if (area.size() < 2 || area.size() > 5 || area[0] != '0' || area[1] == '0') return 0;
    if (groups.has_sizes(0, {2, 2})) {
        const bool is_even = groups.has_sizes(2, {2, 2, 2}) && groups[1].separator == groups[4].separator &&
                             groups[2].separator == groups[3].separator;
        return is_even ? 5 : 0;
    }
    for (size_t number = 1; number < groups.size() && groups[number].digits.size() > 1; ++number) {
        if (groups[number].total >= 10 && groups.can_end_at(number))
            return groups[number].total <= 12 && !(number == 1 && groups[1].separator == '.') ? number + 1
                                                                                              : 0;
    }
    return 0;
}

size_t labelled_groups(std::string_view before, const Groups& groups) {
    constexpr auto labels = std::to_array<std::string_view>(
        {"tel", "telephone", "telefon", "phone", "ph", "fax", "mobile", "mob", "cell", "pager"});
    constexpr size_t reach = 16;
    if (groups[groups.size() - 1].total < 7 || groups.has_sizes(0, {4, 2, 2})) return 0;
    before = before.substr(before.size() - std::min(before.size(), reach));
    before = before.substr(0, before.find_last_not_of(" \t:.#=\"") + 1);
    const auto start = std::find_if_not(before.rbegin(), before.rend(), is_letter).base();
    if (std::ranges::count(labels, to_lower(std::string_view(start, before.end()))) == 0) return 0;
    size_t count = 0;
    for (size_t number = 0; number < groups.size() && groups[number].total <= 15; ++number) {
        if (groups[number].total >= 7 && groups.can_end_at(number)) count = number + 1;
        if (count > 0 && groups[number].total >= 10) break;
    }
    return count;
}

bool has_card_issuer(std::string_view digits) {
    const size_t size = digits.size();
    const std::string_view two = digits.substr(0, 2);
    if (two == "34" || two == "37") return size == 15;
    if (two == "30" || two == "36" || two == "38" || two == "39") return size == 14 || size == 16;
    if (digits[0] == '4') return size == 13 || size == 16 || size == 19;
    if (digits[0] == '6' || two == "35") return size >= 16;
    const std::string_view four = digits.substr(0, 4);
    return size == 16 && (digits[0] == '5' || (four >= "2200" && four <= "2720"));
}

bool passes_luhn(std::string_view digits) {
    int sum = 0;
    for (size_t place = 0; place < digits.size(); ++place) {
        const int digit = (digits[digits.size() - 1 - place] - '0') << place % 2;
        sum += digit > 9 ? digit - 9 : digit;
    }
    return sum % 10 == 0;
}

/// By the IBAN registry. 0 for a country that has none.
size_t iban_size(std::string_view country) {
    constexpr std::string_view sizes =
        "ad24ae23al28at20az28ba20be16bg22bh22bi27br29by28ch21cr22cy28cz24de22dj27dk18do28ee20eg29es24fi18fk18"
        "fo18fr27gb22ge22gi23gl18gr27gt28hn28hr21hu28ie22il23iq23is26it27jo30kw30kz20lb28lc32li21lt20lu20lv21"
        "ly25mc27md24me22mk19mn20mr27mt31mu30ni28nl18no15om23pk24pl28ps29pt25qa29ro24rs22ru33sa24sc31sd18se24"
        "si19sk24sm27so23st25sv28tl23tn24tr26ua29va22vg24xk20ye30";
    const size_t at = sizes.find(to_lower(country));
    return at == std::string_view::npos ? 0 : (sizes[at + 2] - '0') * 10 + (sizes[at + 3] - '0');
}

bool passes_mod_97(const std::string& iban) {
    int rest = 0;
    for (const char c : iban.substr(4) + iban.substr(0, 4))
        rest = (is_digit(c) ? rest * 10 + (c - '0') : rest * 100 + (c - 'a' + 10)) % 97;
    return rest == 1;
}

}  // namespace

std::string phone_key(std::string_view written) {
    std::string digits(written.substr(0, written.find_first_of("xX")));
    const size_t first = digits.find_first_of("+0123456789");
    const bool has_country =
        first != std::string::npos && (digits[first] == '+' || digits.substr(first).starts_with("00"));
    if (const size_t trunk = digits.find("(0"); trunk != std::string::npos && trunk > first)
        digits.erase(trunk, 2);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    digits.erase(0, digits.find_first_not_of('0'));
    std::ranges::reverse(digits);
    return has_country ? digits + '+' : digits;
}

EntityReading read_phone(std::string_view before, std::string_view text) {
    size_t prefix = text.starts_with('+') ? 1 : text.starts_with("(+") ? 2 : 0;
    const bool has_plus = prefix > 0;
    if (text.starts_with("00")) prefix = 2;
    const Groups groups(text.substr(prefix));
    if (groups.size() == 0 || (text[0] == '(' && !has_plus && groups[0].separator != '(')) return {};
    size_t count = prefix > 0 ? international_groups(groups) : national_groups(groups);
    // Leading zeros alone also pad serial numbers.
    if (prefix > 0 && !has_plus &&
        (count < 3 || groups[0].digits.size() > 3 ||
         (groups[1].digits[0] == '0' && groups[1].separator != '(')))
        count = 0;
    // So do the later groups of an account number.
    if (text[0] == '0' && before.size() > 1 && before.back() == ' ' && is_digit(before[before.size() - 2]))
        count = 0;
    if (count == 0 || !groups.can_end_at(count - 1)) count = labelled_groups(before, groups);
    if (count == 0) return {};
    const size_t size = prefix + groups[count - 1].end;
    // A bracket around the whole is no part of it.
    if (text[0] == '(' && text.substr(0, size).find(')') >= text.substr(0, size).find('(', 1)) return {};
    return {size, phone_key(text.substr(0, size))};
}

EntityReading read_card(std::string_view text) {
    const Groups groups(text);
    std::string digits;
    for (size_t number = 0; number < groups.size() && groups[number].total <= 19; ++number) {
        const char separator = groups[number].separator;
        if (number > 0 && (groups[0].digits.size() != 4 || groups[number - 1].digits.size() < 4 ||
                           separator != groups[1].separator || (separator != ' ' && separator != '-')))
            break;
        digits += groups[number].digits;
        if (digits.size() >= 13 && groups.can_end_at(number) && has_card_issuer(digits) &&
            passes_luhn(digits))
            return {groups[number].end, digits};
    }
    return {};
}

EntityReading read_iban(std::string_view text) {
    if (text.size() < 15 || !is_letter(text[0]) || !is_letter(text[1]) || !is_digit(text[2]) ||
        !is_digit(text[3]))
        return {};
    const size_t size = iban_size(text.substr(0, 2));
    std::string iban;
    size_t at = 0;
    while (iban.size() < size && at < text.size() && is_alphanumeric(text[at])) {
        iban += to_lower(text[at++]);
        if (iban.size() == size) break;
        for (const std::string_view gap : {" ", "\u00A0", "-", "\r", "\n"}) {
            if (text.substr(at).starts_with(gap)) at += gap.size();
        }
    }
    const bool is_whole =
        size > 0 && iban.size() == size && (at == text.size() || !is_alphanumeric(text[at]));
    return is_whole && passes_mod_97(iban) ? EntityReading{at, iban} : EntityReading();
}

}  // namespace windrow::analysis
