#include "extract/identify/mail_syntax.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>
#include <span>
#include <utility>

#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view from_word = "From ";

enum class Role : uint8_t {
    transport,  ///< Only mail software writes it.
    address,
    common,  ///< Memos and other protocols have it too.
};

constexpr auto mail_headers = std::to_array<std::pair<std::string_view, Role>>({
    {"received", Role::transport},
    {"return-path", Role::transport},
    {"delivered-to", Role::transport},
    {"message-id", Role::transport},
    {"mime-version", Role::transport},
    {"in-reply-to", Role::transport},
    {"x-mailer", Role::transport},
    {"x-mozilla-status", Role::transport},
    {"x-gm-thrid", Role::transport},
    {"dkim-signature", Role::transport},
    {"newsgroups", Role::transport},
    {"content-transfer-encoding", Role::transport},
    {"from", Role::address},
    {"to", Role::address},
    {"cc", Role::address},
    {"bcc", Role::address},
    {"sender", Role::address},
    {"reply-to", Role::address},
    {"subject", Role::common},
    {"date", Role::common},
    {"content-type", Role::common},
    {"references", Role::common},
    {"status", Role::common},
    {"organization", Role::common},
});

/// What the lines before the first blank one say for and against mail.
struct Evidence {
    std::bitset<mail_headers.size()> known;
    bool transport = false;
    bool address = false;
    size_t foreign_lines = 0;

    void add(std::string_view name, std::string_view line) {
        for (size_t number = 0; number < mail_headers.size(); ++number) {
            const auto& [known_name, role] = mail_headers[number];
            if (!equal_ignoring_case(name, known_name)) continue;
            known.set(number);
            // Settings files write their keys in lower case.
            const bool capital = name[0] != to_lower(name[0]);
            transport |= role == Role::transport && (capital || name.find('-') != npos);
            address |= role == Role::address && capital && line.find('@') != npos;
            // A body that is MIME must be decoded, whoever wrote it.
            transport |= known_name == "content-type" && line.find("multipart/") != npos;
            return;
        }
        foreign_lines += name.find('-') == npos;
    }

    bool is_sure() const { return transport && known.count() >= 2; }
    bool is_likely() const { return address && known.count() >= 2 && 2 * foreign_lines <= known.count(); }
};

Evidence weigh_headers(std::string_view text) {
    constexpr size_t most_strays = 2;
    const char line_end = line_end_of(text);
    Evidence evidence;
    size_t strays = 0;
    while (!text.empty() && !evidence.is_sure() && strays <= most_strays) {
        const std::string_view line = take_line(text, line_end);
        if (line[0] == '\r' || line[0] == '\n') break;
        if (is_space(line[0])) continue;
        if (const std::string_view name = header_name(line); !name.empty()) {
            evidence.add(name, line);
            evidence.foreign_lines += std::exchange(strays, 0);
        } else {
            ++strays;
        }
    }
    return evidence;
}

bool is_one_of(std::string_view word, std::string_view three_letter_names) {
    if (word.ends_with(',')) word.remove_suffix(1);
    for (size_t at = 0; at < three_letter_names.size(); at += 4) {
        if (equal_ignoring_case(word, three_letter_names.substr(at, 3))) return true;
    }
    return false;
}

bool is_weekday(std::string_view word) {
    return is_one_of(word, "mon tue wed thu fri sat sun");
}

bool is_time(std::string_view word) {
    const size_t colon = word.find(':');
    return colon != npos && colon > 0 && colon + 2 < word.size() && is_digit(word[colon - 1]) &&
           is_digit(word[colon + 1]);
}

/// Words of a date as asctime or a Date header has them, in any order after the weekday.
bool is_date(std::span<const std::string_view> words) {
    bool month = false;
    bool time = false;
    for (const std::string_view word : words) {
        if (word == "remote") break;  // UUCP adds "remote from HOST".
        if (is_one_of(word, "jan feb mar apr may jun jul aug sep oct nov dec")) {
            month = true;
        } else if (std::any_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; })) {
            return false;
        }
        time |= is_time(word);
    }
    return month && time;
}

struct Words {
    std::array<std::string_view, 24> held;
    size_t count = 0;

    explicit Words(std::string_view text) {
        for (text = trim(text); !text.empty() && count < held.size();) {
            held[count] = text.substr(0, std::find_if(text.begin(), text.end(), is_space) - text.begin());
            text = trim(text.substr(held[count++].size()));
        }
    }

    std::span<const std::string_view> all() const { return {held.data(), count}; }
};

/// Joining files with cat leaves a From line at the end of a last line that had no line end.
bool starts_joined_message(std::string_view before, std::string_view text) {
    before.remove_prefix(before.find_last_of("\r\n") + 1);
    const bool is_quoted = std::none_of(before.begin(), before.end(), is_alphanumeric) ||
                           before.ends_with("=3E") || before.ends_with("&gt;");
    if (is_quoted || is_space(before.back())) return false;
    text = text.substr(0, from_line_reach);
    const std::string_view line = take_line(text, line_end_of(text));
    return is_from_line(line) && !header_name(text).empty() && weigh_headers(text).is_sure();
}

}  // namespace

char line_end_of(std::string_view text) {
    text = text.substr(0, from_line_reach);
    const std::string_view line = text.substr(0, text.find('\n'));
    // One CR inside a line of an LF file is only a stray.
    const std::string_view inside = line.substr(0, line.find_last_not_of('\r') + 1);
    const size_t first = inside.find('\r');
    if (first == npos) return '\n';
    return line.size() == text.size() || inside.find('\r', first + 1) != npos ? '\r' : '\n';
}

std::string_view take_line(std::string_view& text, char line_end) {
    const size_t end = text.find(line_end);
    const std::string_view line = text.substr(0, end == npos ? npos : end + 1);
    text.remove_prefix(line.size());
    return line;
}

size_t blank_start_size(std::string_view text) {
    text = text.substr(0, from_line_reach);
    size_t size = text.starts_with(utf8_mark) ? utf8_mark.size() : 0;
    for (size_t at = size; at < text.size() && is_space(text[at]); ++at) {
        if (text[at] == '\n' || text[at] == '\r') size = at + 1;
    }
    return size;
}

std::string_view header_name(std::string_view line) {
    constexpr size_t longest_name = 100;
    if (line.empty() || !is_alphanumeric(line[0])) return {};
    size_t end = 0;
    while (end < line.size() && end < longest_name && line[end] > ' ' && line[end] <= '~' && line[end] != ':')
        ++end;
    size_t colon = end;
    while (colon < line.size() && (line[colon] == ' ' || line[colon] == '\t')) ++colon;
    const std::string_view rest = line.substr(colon);
    return rest.starts_with(':') && !rest.starts_with("://") ? line.substr(0, end) : std::string_view();
}

bool starts_as_mail(std::string_view text) {
    const Evidence evidence = weigh_headers(text);
    return evidence.is_sure() || (evidence.is_likely() && !header_name(text).empty());
}

bool is_saved_page(std::string_view text) {
    constexpr auto signs_of_mail = std::to_array<std::string_view>(
        {"received", "return-path", "delivered-to", "message-id", "to", "cc", "bcc", "newsgroups"});
    const char line_end = line_end_of(text);
    bool is_page = false;
    while (!text.empty()) {
        const std::string_view line = take_line(text, line_end);
        if (line[0] == '\r' || line[0] == '\n') break;
        const std::string name = to_lower(header_name(line));
        if (std::ranges::find(signs_of_mail, name) != signs_of_mail.end()) return false;
        if (name == "from" && line.find('@') != npos) return false;
        is_page |= name.ends_with("content-location") ||
                   (name == "content-type" && to_lower(line).find("multipart/related") != npos);
    }
    return is_page;
}

std::optional<Slice> emlx_message(std::string_view text) {
    constexpr size_t longest_line = 24;
    text = text.substr(0, longest_line);
    uint32_t size = 0;
    const auto [digits_end, error] = std::from_chars(text.begin(), text.end(), size);
    if (error != std::errc()) return std::nullopt;
    const size_t end = text.find_first_not_of(" \r", digits_end - text.begin());
    if (end == npos || text[end] != '\n') return std::nullopt;
    return Slice{end + 1, end + 1 + size};
}

bool is_from_line(std::string_view line) {
    if (!line.starts_with(from_word)) return false;
    const Words words(line.substr(from_word.size()));
    for (size_t number = 0; number < words.count; ++number) {
        if (is_weekday(words.held[number]) && is_date(words.all().subspan(number + 1))) {
            return true;
        }
    }
    return false;
}

bool starts_mbox_message(std::string_view text) {
    if (!text.starts_with(from_word)) return false;
    text = text.substr(0, from_line_reach);
    const std::string_view line = take_line(text, line_end_of(text));
    const bool has_headers = !header_name(text).empty() || text.starts_with(">From ");
    if (!has_headers && !text.starts_with('\n') && !text.starts_with('\r')) return false;
    const Words words(line.substr(from_word.size()));
    // The less that follows the line, the more exact it must be.
    if (!has_headers) return words.count >= 6 && is_weekday(words.held[1]) && is_from_line(line);
    if (is_from_line(line)) return true;
    // With no date, or one in a local form, the headers must speak for themselves.
    return (words.count <= 1 || std::ranges::any_of(words.all(), is_time)) && starts_as_mail(text);
}

uint64_t find_mbox_message(Window& window, Slice range) {
    const uint64_t end = std::min(range.end, window.size());
    for (uint64_t at = std::max<uint64_t>(range.begin, 1);; ++at) {
        at = window.find({at, end + from_word.size() - 1}, from_word);
        if (at >= end) return range.end;
        const size_t behind = std::min<uint64_t>(at, 16);
        const std::string_view near = window.at_least({at - behind}, behind + from_line_reach);
        const std::string_view before = near.substr(0, behind);
        const std::string_view text = near.substr(behind);
        const bool starts_line = before.back() == '\n' || before.back() == '\r';
        if (starts_line ? starts_mbox_message(text) : starts_joined_message(before, text)) return at;
    }
}

}  // namespace windrow::extract
