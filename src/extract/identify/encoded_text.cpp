#include "extract/identify/encoded_text.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/text_types.h"

namespace windrow::extract {
namespace {

constexpr std::string_view base64_start = "begin-base64 ";
constexpr size_t longest_line = 1024;

/// The name in the rest of a "begin" line, such as "644 note.txt"; else empty.
std::string_view name_after_mode(std::string_view rest) {
    const size_t digits = rest.find_first_not_of("01234567");
    return digits >= 3 && digits <= 6 && rest[digits] == ' ' ? trim(rest.substr(digits)) : std::string_view();
}

/// Its first character states how many bytes it holds.
size_t full_size_of(std::string_view line) {
    return 1 + (((line[0] - ' ') & 63) + 2) / 3 * 4;
}

/// Without an "end" line, only lines of just the right length count, so that no prose is taken for data.
void find_uuencoded_end(Window& window, Slice rest, char line_end, UuencodedFile& file) {
    for (std::string_view bytes; !(bytes = window.first(rest, longest_line)).empty();) {
        std::string_view line = take_line(bytes, line_end);
        rest.begin += line.size();
        line = line.substr(0, line.find_last_not_of("\r\n") + 1);
        file.is_whole = trim(line) == "end";
        if (file.is_whole) file.range.end = rest.begin;
        if (!std::all_of(line.begin(), line.end(), [](char c) { return c >= ' ' && c <= '`'; })) return;
        if (line.empty()) continue;
        const size_t full_size = full_size_of(line);
        // Some encoders add a checksum.
        if (line.size() > full_size + 2) return;
        if (line.size() >= full_size) file.range.end = rest.begin;
    }
}

/// Without a "====" line, only lines too long to be a word count.
void find_base64_end(Window& window, Slice rest, char line_end, UuencodedFile& file) {
    constexpr size_t longest_word = 40;
    for (std::string_view bytes; !file.is_whole && !(bytes = window.first(rest, longest_line)).empty();) {
        std::string_view line = take_line(bytes, line_end);
        rest.begin += line.size();
        line = trim(line);
        if (!std::ranges::all_of(line, is_base64_character)) return;
        file.is_whole = line == "====";
        if (file.is_whole || line.size() > longest_word) file.range.end = rest.begin;
    }
}

/// Prose may have a line such as "begin 100 days early", but no "end" or lines of data after it.
bool holds_uuencoded_file(std::string_view type, std::string_view head) {
    constexpr size_t full_line = 61;
    const Content content(head);
    Window window(content);
    const std::optional<UuencodedFile> file =
        find_uuencoded_file(window, {0, head.size()}, line_end_of(head));
    if (!file || (!file->is_whole && file->range.end - file->data < full_line)) return false;
    std::string_view data = head.substr(file->data);
    const std::string_view line = take_line(data, line_end_of(head));
    // So may lines in capitals, but they are shorter than their first letters would say.
    if (!file->is_base64 && line.find_first_of("\r\n") < full_size_of(line)) return false;
    // The commas in its lines can pass for a table's. A real table shows before them.
    return type == types::text || type_of_text(head.substr(0, file->range.begin)) == types::text;
}

/// Where the first line from `from` on starts that starts so; else the range's end.
uint64_t find_line(Window& window, Slice range, uint64_t from, std::string_view start, char line_end) {
    while ((from = window.find({from, range.end}, start)) < range.end && from > range.begin &&
           window.first({from - 1}, 1)[0] != line_end)
        ++from;
    return from;
}

}  // namespace

std::optional<UuencodedFile> find_uuencoded_file(Window& window, Slice range, char line_end) {
    for (uint64_t at = range.begin; (at = find_line(window, range, at, "begin", line_end)) < range.end;
         ++at) {
        std::string_view bytes = window.first({at, range.end}, longest_line);
        const std::string_view line = take_line(bytes, line_end);
        const bool is_base64 = line.starts_with(base64_start);
        if (!is_base64 && !line.starts_with(uuencode_start)) continue;
        const uint64_t data = at + line.size();
        UuencodedFile file{
            {at, data}, data, std::string(name_after_mode(line.substr(line.find(' ') + 1))), is_base64};
        if (file.name.empty()) continue;
        (is_base64 ? find_base64_end : find_uuencoded_end)(window, {data, range.end}, line_end, file);
        if (file.range.end > data) return file;
    }
    return std::nullopt;
}

std::optional<Slice> find_binhex_start(Window& window, Slice range, char line_end) {
    constexpr std::string_view banner = "(This file must be converted";
    // No file has fewer, as its header alone takes more.
    constexpr size_t least_digits = 16;
    for (uint64_t at = range.begin; (at = find_line(window, range, at, banner, line_end)) < range.end; ++at) {
        const std::string_view head = window.first({at, range.end}, longest_line);
        std::string_view rest = head;
        take_line(rest, line_end);
        rest = trim(rest);
        if (rest.starts_with(':') &&
            std::min(rest.find_first_not_of(binhex_digits, 1), rest.size()) > least_digits)
            return Slice{at, at + (rest.data() - head.data()) + 1};
    }
    return std::nullopt;
}

std::optional<uint64_t> find_yenc_start(Window& window, Slice range, char line_end) {
    for (uint64_t at = range.begin; (at = find_line(window, range, at, yenc_start, line_end)) < range.end;
         ++at) {
        std::string_view bytes = window.first({at, range.end}, longest_line);
        const std::string_view line = take_line(bytes, line_end);
        // Prose about yEnc may start a line so, but the format's text asks for all three keys.
        if (std::ranges::all_of(std::array{" line=", " size=", " name="},
                                [&](const char* key) { return line.find(key) != std::string_view::npos; }))
            return at;
    }
    return std::nullopt;
}

std::optional<size_t> find_base64_pkcs7(std::string_view head) {
    // A sequence starts "MI", and the next digit gives the size of its length, from 0 to 4 bytes. That
    // decides where the identifier under PKCS lies, and how it reads.
    constexpr auto identifiers = std::to_array<std::pair<size_t, std::string_view>>(
        {{6, "qGSIb3DQE"}, {7, "qhkiG9w0B"}, {8, "KoZIhvcNAQ"}, {10, "qGSIb3DQE"}, {11, "qhkiG9w0B"}});
    constexpr size_t shortest = 24;
    std::string_view text = head.substr(blank_start_size(head));
    if (text.starts_with("-----BEGIN ")) take_line(text, line_end_of(text));
    if (text.size() < shortest || !text.starts_with("MI") || text[2] < 'A' || text[2] > 'T')
        return std::nullopt;
    const auto& [offset, identifier] = identifiers[(text[2] - 'A') / 4];
    if (!text.substr(offset).starts_with(identifier)) return std::nullopt;
    return head.size() - text.size();
}

bool starts_encrypted_pgp(std::string_view text) {
    // In base64, how the packets start that can come first in an encrypted message.
    constexpr std::string_view first_digits = "hjpqw";
    if (!text.starts_with(pgp_start)) return false;
    const char line_end = line_end_of(text);
    if (trim(take_line(text, line_end)) != pgp_start) return false;
    std::string_view line;
    while (!text.empty() && (line.empty() || line.find(':') != std::string_view::npos))
        line = trim(take_line(text, line_end));
    return !line.empty() && first_digits.find(line[0]) != std::string_view::npos && line.size() % 4 == 0 &&
           std::ranges::all_of(line, is_base64_character);
}

std::string_view with_encodings(std::string_view type, std::string_view head) {
    if (type != types::text && type != types::csv && type != types::unknown) return type;
    const Content content(head);
    Window window(content);
    // yEnc has control bytes, so only the lines before it can show that this is text.
    if (const std::optional<uint64_t> start = find_yenc_start(window, {0, head.size()}, line_end_of(head));
        start && head.find('\0') > *start)
        return yenc_type;
    if (type == types::unknown) return type;
    if (find_binhex_start(window, {0, head.size()}, line_end_of(head))) return binhex_type;
    if (type == types::text && find_base64_pkcs7(head)) return types::smime;
    if (starts_encrypted_pgp(head.substr(blank_start_size(head)))) return pgp_type;
    return holds_uuencoded_file(type, head) ? uuencoded_type : type;
}

}  // namespace windrow::extract
