#include "analysis/similarity/message_body.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "analysis/words/folding.h"
#include "analysis/words/written_links.h"
#include "base/ascii.h"
#include "base/bytes.h"
#include "base/checksum.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "model/text_marks.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

/// No-break, zero-width and typographic spaces, soft hyphens and byte order marks.
bool is_blank(int character) {
    return character == 0xA0 || character == 0xAD || (character >= 0x2000 && character <= 0x200F) ||
           character == 0x2028 || character == 0x2029 || character == 0x202F || character == 0x3000 ||
           character == 0xFEFF;
}

/// The size of the opening or the end of a mark that a text starts with, or 0. Marks do not count, as only
/// some forms of a text have them.
size_t mark_size(std::string_view text) {
    if (text[0] != marks::end[0]) return 0;
    for (const std::string_view opening : marks::openings) {
        if (text.starts_with(opening)) return opening.size();
    }
    return text.starts_with(marks::end) ? marks::end.size() : 0;
}

/// A hash of the letters and digits outside links, which the plain, RTF and HTML forms of a text share.
/// It stops once it has more than `enough` bytes of them.
uint64_t gist_of(std::string_view text, size_t enough, std::string& letters) {
    enum Class : uint8_t { dropped, kept, special };
    static constexpr auto classes = [] {
        std::array<Class, 256> all{};
        for (size_t byte = 0; byte < all.size(); ++byte) {
            const auto c = static_cast<char>(byte);
            all[byte] = !is_ascii(c) || c == '<' || c == '[' ? special : is_alphanumeric(c) ? kept : dropped;
        }
        return all;
    }();
    constexpr size_t longest_character = 4;
    enough = std::min(enough, text.size());
    letters.resize(enough + longest_character);
    char* out = letters.data();
    for (size_t at = 0; at < text.size() && out <= letters.data() + enough;) {
        const Class kind = classes[static_cast<unsigned char>(text[at])];
        if (kind != special) [[likely]] {
            *out = text[at++];
            out += kind;
        } else if (is_ascii(text[at])) {
            at += std::max<size_t>(written_link_size(text.substr(at)), 1);
        } else if (const size_t size = mark_size(text.substr(at)); size > 0) {
            at += size;
        } else {
            size_t end = at;
            const Role role = look_up_character(next_character(text, end)).role;
            if (role != Role::separator && role != Role::invisible)
                out = std::copy(text.begin() + at, text.begin() + end, out);
            at = end;
        }
    }
    return hash64({letters.data(), out});
}

/// Alternatives come plainest first, so of those that say the same the last stays.
void drop_alternatives(std::vector<std::string_view>& values) {
    std::unordered_set<uint64_t> seen;
    // Only the longest value can have more letters than this, and then it is like no other.
    size_t longest = 0;
    size_t enough = 0;
    for (const std::string_view value : values) {
        enough = std::max(enough, std::min(longest, value.size()));
        longest = std::max(longest, value.size());
    }
    std::string letters;
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
        if (!seen.insert(gist_of(*value, enough, letters)).second) *value = {};
    }
}

/// Whether a value is only the target of a link that the text spells out. Mailers add such links.
bool is_spelled_out(std::string_view value, std::string_view text) {
    if (value.find('@') == npos && value.find("://") == npos) return false;
    if (std::ranges::any_of(value, is_space)) return false;
    if (value.starts_with("http://")) value.remove_prefix(7);
    if (value.ends_with('/')) value.remove_suffix(1);
    return find_bytes(text, value) != npos;
}

/// Leaves out the quote marks that mailboxes put before "From ", and do not all take away again.
void append_unquoted(std::string& out, std::string_view text) {
    for (size_t at = 0; (at = find_bytes(text, ">From ", at)) != npos;) {
        const size_t start = text.find_last_not_of('>', at) + 1;
        if (start > 0 && text[start - 1] != '\n' && text[start - 1] != ' ') {
            ++at;
            continue;
        }
        append_visible(out, text.substr(0, start));
        text.remove_prefix(at + 1);
        at = 0;
    }
    append_visible(out, text);
}

}  // namespace

void append_visible(std::string& out, std::string_view text) {
    constexpr uint64_t high_bits = 0x8080808080808080;
    const size_t used = out.size();
    out.resize(used + text.size());
    char* end = out.data() + used;
    const auto put_ascii = [&end](char c) {
        *end = c;
        end += c > ' ';
    };
    for (size_t at = 0; at < text.size();) {
        if (at + 8 <= text.size() && (load<uint64_t>(&text[at]) & high_bits) == 0) [[likely]] {
#pragma GCC unroll 8
            for (size_t next = 0; next < 8; ++next) put_ascii(text[at + next]);
            at += 8;
        } else if (is_ascii(text[at])) {
            put_ascii(text[at++]);
        } else if (const size_t size = mark_size(text.substr(at)); size > 0) {
            at += size;
        } else {
            size_t next = at;
            if (!is_blank(next_character(text, next)))
                end = std::copy(text.begin() + at, text.begin() + next, end);
            at = next;
        }
    }
    out.resize(end - out.data());
}

void append_message_body(std::string& out, std::vector<std::string_view> values) {
    // Bounds the time for a body with a great many links.
    constexpr size_t most_bytes_searched = size_t{1} << 20;
    if (values.size() > 1) drop_alternatives(values);
    const size_t start = out.size();
    size_t searched = 0;
    for (const std::string_view value : values) {
        const std::string_view before = std::string_view(out).substr(start);
        if (value.size() <= before.size() + 8 && (searched += before.size()) < most_bytes_searched &&
            is_spelled_out(value, before))
            continue;
        append_unquoted(out, value);
    }
}

}  // namespace windrow::analysis
