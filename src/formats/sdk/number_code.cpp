// Reads a code into sections and tokens.
#include "formats/sdk/number_code.h"

#include "base/ascii.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

using enum NumberCode::Kind;
using Kind = NumberCode::Kind;
using Section = NumberCode::Section;
using Token = NumberCode::Token;

class SectionReader {
  public:
    /// Takes one section, and its semicolon, off `code`.
    explicit SectionReader(std::string_view& code) : rest_(code) {}

    Section read() {
        if (is_next("b1") || is_next("b2")) take(2);  // These choose a calendar.
        while (!rest_.empty() && rest_.front() != ';') read_token();
        take(1);
        if (count(era) > 0 && count(digit) + count(general) == 0) section_.is_date = true;
        if (section_.is_date) find_minutes();
        // Spreadsheets refuse such a code.
        if (section_.is_date ? has_stray_digits() : count(slash) > 1) section_.tokens.clear();
        return std::move(section_);
    }

  private:
    std::string_view take(size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view take_character() {
        size_t size = 1;
        while (size < rest_.size() && (rest_[size] & 0xC0) == 0x80) ++size;
        return take(size);
    }

    std::string_view take_enclosed(char closing) {
        take(1);
        const std::string_view inside = take(rest_.find(closing));
        take(1);
        return inside;
    }

    std::string_view take_run() {
        size_t size = 1;
        while (size < rest_.size() && to_lower(rest_[size]) == to_lower(rest_.front())) ++size;
        return take(size);
    }

    bool is_next(std::string_view word) const {
        return equal_ignoring_case(rest_.substr(0, word.size()), word);
    }
    bool follows(Kind kind) const { return !section_.tokens.empty() && section_.tokens.back().kind == kind; }
    ptrdiff_t count(Kind kind) const { return std::ranges::count(section_.tokens, kind, &Token::kind); }

    void add(Kind kind, std::string_view text) {
        section_.tokens.push_back({kind, std::string(text)});
        section_.is_date = section_.is_date || kind >= year;
    }

    void read_token() {
        for (const std::string_view word : {"general", "@"}) {
            if (is_next(word)) return add(general, take(word.size()));
        }
        for (const std::string_view word : {"am/pm", "a/p"}) {
            if (is_next(word)) return add(half_day, take(word.size()));
        }
        if (is_next("e+") || is_next("e-")) return add(exponent, take(2));
        switch (const char c = to_lower(rest_.front())) {
            case '"': return add(literal, take_enclosed('"'));
            case '[': return read_bracket(take_enclosed(']'));
            case '\\': take(1); return add(literal, take_character());
            case '_':  // Both pad with the next character.
            case '*':
                take(1);
                take_character();
                return c == '_' ? add(literal, " ") : void();
            case '0':
            case '#':
            case '?': return add(digit, take(1));
            case '.': return add(point, take(1));
            case '/': return add(follows(digit) ? slash : literal, take(1));
            case ',': return read_commas();
            case '%': section_.scale += 2; return add(literal, take(1));
            case 'b':  // The years of other calendars are shown as ours, and their eras not at all.
            case 'e': take_run(); return add(year, "yyyy");
            case 'g': return add(era, take_run());
            case 'y': return add(year, take_run());
            case 'm': return add(month, take_run());
            case 'd': return add(day, take_run());
            case 'h': return add(hour, take_run());
            case 's': return add(second, take_run());
            default: return add(literal, take_character());
        }
    }

    void read_commas() {
        const std::string_view commas = take_run();
        if (section_.is_date || !follows(digit)) return add(literal, commas);
        if (is_next("0") || is_next("#") || is_next("?")) {
            section_.groups_thousands = true;
        } else {
            section_.scale -= 3 * static_cast<int>(commas.size());
        }
    }

    /// Colours and locales change no word.
    void read_bracket(std::string_view inside) {
        const std::string lower = to_lower(inside);
        if (inside.starts_with('$')) return add(literal, inside.substr(1, inside.find('-') - 1));
        if (!lower.empty() && lower.find_first_not_of("hms") == std::string::npos) return add(elapsed, lower);
        section_.comparison += inside.substr(0, inside.find_first_not_of("<=>"));
        if (inside.find_first_of("<=>") == 0)
            section_.bound = number_in<double>(trim(inside.substr(inside.find_last_of("<=>") + 1)));
    }

    /// A date has places for digits only after the point of its seconds.
    bool has_stray_digits() const {
        bool after_seconds = false;
        bool in_decimals = false;
        for (const Token& token : section_.tokens) {
            if (token.kind == digit && !in_decimals) return true;
            if (token.kind != digit) in_decimals = after_seconds && token.kind == point;
            after_seconds = token.kind == second || (token.kind == elapsed && token.text[0] == 's');
        }
        return false;
    }

    /// An `m` after hours or before seconds is minutes.
    void find_minutes() {
        const auto is = [](const Token& token, char letter) { return to_lower(token.text[0]) == letter; };
        const auto make_minute = [](Token& token) {
            if (token.kind == month && token.text.size() <= 2) token.kind = minute;
        };
        Token* previous = nullptr;
        for (Token& token : section_.tokens) {
            if (token.kind < year) continue;
            if (previous != nullptr && is(*previous, 'h')) make_minute(token);
            if (previous != nullptr && is(token, 's')) make_minute(*previous);
            previous = &token;
        }
    }

    std::string_view& rest_;
    Section section_;
};

}  // namespace

NumberCode::NumberCode(std::string_view code) {
    // Excel takes 255 characters, and a fourth section is for text.
    constexpr size_t longest = 1024;
    constexpr size_t most_sections = 3;
    if (code.size() > longest) return;
    // These ask for the system's long date, whatever follows.
    if (code.starts_with("[$-F800]") || code.starts_with("[$-x-sysdate]")) code = "dddd, mmmm d, yyyy";
    const bool ends_with_empty_section = code.ends_with(';');
    while (!code.empty() && sections_.size() < most_sections) sections_.push_back(SectionReader(code).read());
    if (ends_with_empty_section && sections_.size() < most_sections) sections_.emplace_back();
    const auto is_for_text = [](const Token& token) { return token.kind == general && token.text == "@"; };
    if (sections_.size() > 1 && std::ranges::any_of(sections_.back().tokens, is_for_text))
        sections_.pop_back();
}

}  // namespace windrow::formats
