#include "extract/identify/whatsapp_syntax.h"

#include <algorithm>
#include <string>

#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/identify/mail_syntax.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// For what stands before or after the clock's digits, in bytes.
constexpr size_t longest_word = 24;

/// Negative unless the text starts with at least `least` digits.
int take_number(std::string_view& text, size_t least, size_t most) {
    int number = 0;
    size_t size = 0;
    for (; size < std::min(most, text.size()) && is_digit(text[size]); ++size)
        number = 10 * number + (text[size] - '0');
    text.remove_prefix(size);
    return size < least ? -1 : number;
}

bool take_date(std::string_view& text, WhatsAppLine& line) {
    for (size_t place = 0; place < line.date.size(); ++place) {
        if ((line.date.at(place) = take_number(text, 1, 4)) < 0 || text.empty()) return false;
        if (place == 2) break;
        if (place == 0) line.date_separator = text[0];
        if (text[0] != line.date_separator || (text[0] != '/' && text[0] != '.' && text[0] != '-'))
            return false;
        text.remove_prefix(text.substr(1).starts_with(' ') ? 2 : 1);
    }
    return true;
}

enum class HalfDay : uint8_t { unstated, first, second, unknown };

HalfDay half_day_of(std::string_view words) {
    std::string word;
    while (!words.empty()) {
        if (take_prefix(words, "\u202F") || take_prefix(words, "\u00A0")) continue;
        if (words[0] != ' ' && words[0] != '.' && words[0] != ',') word += to_lower(words[0]);
        words.remove_prefix(1);
    }
    const auto is = [&](std::initializer_list<std::string_view> list) {
        return std::ranges::find(list, word) != list.end();
    };
    if (is({"", "klo", "kl", "à", "às", "um", "uhr", "alas", "г"})) return HalfDay::unstated;
    if (is({"pm", "nachm", "mittags", "nachmittags", "abends", "datarde", "danoite", "ÖS", "μμ", "下午",
            "中午", "傍晚", "晚上", "午後", "오후"}))
        return HalfDay::second;
    return is({"am", "vorm", "nachts", "morgens", "vormittags", "damanhã", "damadrugada", "ÖÖ", "πμ", "上午",
               "凌晨", "清晨", "早上", "午前", "오전"})
               ? HalfDay::first
               : HalfDay::unknown;
}

/// Takes all from the end of the date to the start of the sender's name.
bool take_clock(std::string_view& text, WhatsAppLine& line) {
    const std::string_view near = text.substr(0, longest_word);
    const std::string_view before(near.begin(), std::ranges::find_if(near, is_digit));
    text.remove_prefix(before.size());
    const auto take_sixtieths = [&] {
        return take_prefix(text, ":") || take_prefix(text, ".") ? take_number(text, 2, 2) : -1;
    };
    int hour = take_number(text, 1, 2);
    const int minute = take_sixtieths();
    // Android writes no seconds, but many logs do.
    const int second = line.has_brackets ? std::max(take_sixtieths(), 0) : 0;
    if (before.empty() || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second > 59) return false;

    const std::string_view closer = line.has_brackets ? "] " : " - ";
    const size_t end = text.substr(0, longest_word).find(closer);
    if (end == npos) return false;
    const HalfDay half = std::max(before == ", " ? HalfDay::unstated : half_day_of(before),
                                  end == 0 ? HalfDay::unstated : half_day_of(text.substr(0, end)));
    text.remove_prefix(end + closer.size());
    line.has_12_hour_clock = half != HalfDay::unstated;
    if (line.has_12_hour_clock) hour = hour % 12 + (half == HalfDay::second ? 12 : 0);
    line.second_of_day = (hour * 60 + minute) * 60 + second;
    return half != HalfDay::unknown;
}

/// A notice may quote a group's name that has a colon.
bool has_open_quote(std::string_view text) {
    if (std::ranges::count(text, '"') % 2 == 1) return true;
    const size_t last = text.rfind("\xE2\x80");
    return last != npos && (text.substr(last).starts_with("„") ||
                            (text.substr(last).starts_with("“") && text.find("„") == npos));
}

bool is_log_level(std::string_view name) {
    return is_one_of_ignoring_case(name.substr(name.find_last_of(". ") + 1),
                                   {"trace", "debug", "info", "notice", "warn", "warning", "error", "fatal",
                                    "critical", "severe", "verbose"});
}

bool may_name_program(std::string_view name) {
    return (name[0] >= 'a' && name[0] <= 'z') || name.find_first_of("[]<>=_/\\|") != npos;
}

}  // namespace

std::optional<WhatsAppLine> read_whatsapp_line(std::string_view line) {
    constexpr size_t longest_name = 200;
    WhatsAppLine read;
    take_prefix(line, whatsapp_mark);
    read.has_brackets = take_prefix(line, "[");
    if (!take_date(line, read) || !take_clock(line, read)) return std::nullopt;
    read.text = line;
    size_t colon = line.substr(0, longest_name).find(": ");
    if (colon == npos && read.has_brackets && line.ends_with(':')) colon = line.size() - 1;
    if (colon != npos && colon > 0 && !has_open_quote(line.substr(0, colon))) {
        read.sender = line.substr(0, colon);
        read.text = line.substr(std::min(colon + 2, line.size()));
    }
    return read;
}

bool starts_as_whatsapp(std::string_view text) {
    constexpr size_t sample_size = 16 << 10;
    text = text.substr(0, sample_size);
    const std::optional<WhatsAppLine> first = read_whatsapp_line(text.substr(0, text.find('\n')));
    if (!first) return false;
    const bool is_marked = text.find(whatsapp_mark) != npos || text.find("end-to-end encrypt") != npos ||
                           text.find("<Media omitted>") != npos;
    size_t notices = 0;
    size_t by_people = 0;
    size_t by_programs = 0;
    for (const char line_end = line_end_of(text); !text.empty();) {
        const std::optional<WhatsAppLine> line = read_whatsapp_line(take_line(text, line_end));
        if (!line) continue;
        if (is_log_level(line->sender)) return false;
        ++(line->sender.empty() ? notices : may_name_program(line->sender) ? by_programs : by_people);
    }
    if (is_marked) return by_people + by_programs > 0;
    // Logs mostly start their lines as "[2019-06-20 15:58:47]", which few locales do.
    const bool is_like_log = first->has_brackets && first->date_separator == '-' && first->date[0] > 31;
    return !is_like_log && by_people >= 2 && by_people > by_programs && 2 * by_people >= notices;
}

}  // namespace windrow::extract
