#include "search/relations/quoted_text.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "analysis/words/folding.h"
#include "analysis/words/signs.h"
#include "analysis/words/written_links.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/document.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;

/// As std::string_view::find, but in linear time for any text.
size_t find_from(std::string_view text, std::string_view wanted, size_t from = 0) {
    const void* found = ::memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
    return found == nullptr ? npos : static_cast<const char*>(found) - text.data();
}

void append_essence(std::string& out, std::string_view text) {
    for (size_t at = 0, next = 0; at < text.size(); at = next) {
        if (is_alphanumeric(text[at])) {
            out += text[next++];
            continue;
        }
        const int character = next_character(text, next);
        if (character == ' ') continue;
        const analysis::Role role =
            is_ascii(text[at]) ? analysis::Role::separator : analysis::look_up_character(character).role;
        // 1.5 is not 15, and -5 is not 5.
        const bool is_in_number = (character == '.' || character == ',' || character == '-') &&
                                  next < text.size() && is_digit(text[next]);
        if (is_in_number || analysis::is_sign(character) ||
            (role != analysis::Role::separator && role != analysis::Role::invisible))
            out += text.substr(at, next - at);
    }
}

/// Whether a value of the body is the target of a link in HTML.
bool is_link_target(std::string_view value) {
    return (value.find("://") != npos || value.find('@') != npos) && std::ranges::none_of(value, is_space);
}

}  // namespace

QuotedText::QuotedText(std::string_view document) {
    std::vector<std::string_view> links;
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (span.field == Field::from) {
            const size_t address = std::min(span.text.find('<'), span.text.size());
            append_essence(sender_.emplace_back(), span.text.substr(0, address));
            append_essence(sender_.emplace_back(), span.text.substr(address));
        } else if (span.field == Field::body && !bodies_.empty() && is_link_target(span.text)) {
            links.push_back(span.text);
        } else if (span.field == Field::body) {
            add_body(span.text, links);
        }
    }
    std::erase(sender_, "");
    std::ranges::sort(links);
    links.erase(std::unique(links.begin(), links.end()), links.end());
    for (const std::string_view link : links) {
        const size_t begin = all_.size();
        append_essence(all_, link);
        links_.push_back({begin, all_.size()});
    }
}

/// Mailers write links into plain text as they quote, so these are taken out of their lines.
void QuotedText::add_body(std::string_view text, std::vector<std::string_view>& links) {
    const size_t begin = all_.size();
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        std::string_view line = text.substr(start, end - start);
        Line added{all_.size(), 0, trim(line).starts_with('>'), all_.size() == begin};
        for (size_t at = 0; (at = line.find_first_of("<[", at)) != npos;) {
            const std::string_view link = line.substr(at, analysis::written_link_size(line.substr(at)));
            if (link.empty()) {
                ++at;
                continue;
            }
            if (link.find("://") != npos) links.push_back(link);
            append_essence(all_, line.substr(0, at));
            line.remove_prefix(std::exchange(at, 0) + link.size());
        }
        append_essence(all_, line);
        added.end = all_.size();
        if (added.end > added.begin) lines_.push_back(added);
    }
    const Piece body{begin, all_.size()};
    if (body.end > begin && view(body) != first_body()) bodies_.push_back(body);
}

bool QuotedText::holds(const QuotedText& other, size_t from) const {
    // Each piece may cost a pass over this text. A message with more stays inclusive.
    constexpr size_t most_pieces = 1000;
    if (other.bodies_.empty() || other.bodies_.size() + other.links_.size() > most_pieces) return false;
    const auto has_body = [&](const Piece& piece) {
        const std::string_view body = other.view(piece);
        return has_in_one_piece(body, std::exchange(from, 0)) || has_line_by_line(body);
    };
    const auto has_link = [&](const Piece& link) { return find_from(all_, other.view(link)) != npos; };
    return std::ranges::all_of(other.bodies_, has_body) && std::ranges::all_of(other.links_, has_link);
}

bool QuotedText::has_in_one_piece(std::string_view body, size_t from) const {
    const size_t at = body.size() < telling_size ? npos : find_from(all_, body, from);
    // A quote ends with a line, or "pay 100" would be found in "pay 1000".
    return at != npos && std::ranges::binary_search(lines_, at + body.size(), {}, &Line::end);
}

bool QuotedText::has_line_by_line(std::string_view body) const {
    for (const Line& line : lines_) {
        // "OK" in answer to "OK" is no quote.
        if (line.opens_body && !line.is_quoted) continue;
        if (body.starts_with(view({line.begin, line.end}))) body.remove_prefix(line.end - line.begin);
        if (body.empty()) return true;
    }
    return false;
}

bool QuotedText::names_sender_before(const QuotedText& other, size_t offset) const {
    // Enough for the headers that Outlook puts above a quote.
    const size_t reach = std::min<size_t>(offset, 500);
    const std::string_view before = all().substr(offset - reach, reach);
    return std::ranges::any_of(other.sender_,
                               [&](const std::string& name) { return before.find(name) != npos; });
}

}  // namespace windrow::search
