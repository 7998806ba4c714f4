#include "formats/data/content_lines.h"

#include <array>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "extract/identify/encoded_text.h"
#include "extract/identify/mail_syntax.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_held = size_t{128} << 20;

std::string convert_if_wide(const Content& content, std::string_view declared_charset) {
    std::string buffer;
    if (extract::non_ascii_charset(content.read(0, extract::from_line_reach, buffer), declared_charset)
            .empty())
        return {};
    if (content.size() > most_held) throw Trouble(Status::limit, "it is UTF-16 and larger than 128 MiB");
    return extract::to_utf8(content.read(0, most_held, buffer), declared_charset);
}

std::string_view without_line_end(std::string_view line) {
    return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

bool is_fold(std::string_view text) {
    return text.starts_with(' ') || text.starts_with('\t');
}

bool is_bare_base64(std::string_view text, char line_end) {
    const std::string_view line = without_line_end(extract::take_line(text, line_end));
    return !line.empty() && std::all_of(line.begin(), line.end(), extract::is_base64_character);
}

void add_parameter(ContentLine& line, std::string_view text) {
    const size_t equals = text.find('=');
    std::string value(text.substr(equals + 1));
    std::erase(value, '"');
    line.parameters.emplace_back(equals == npos ? "" : to_lower(trim(text.substr(0, equals))),
                                 std::move(value));
}

/// Moves the name and the parameters out of the value, if it starts with them.
void split(ContentLine& line) {
    const std::string_view text = line.value;
    const auto is_in_name = [](char c) { return is_alphanumeric(c) || c == '-' || c == '.' || c == '_'; };
    const std::string_view name(text.begin(), std::find_if_not(text.begin(), text.end(), is_in_name));
    if (name.empty() || name.ends_with('.') || text.find_first_of(":;") != name.size()) return;
    bool quoted = false;
    for (size_t start = name.size(), at = start; at < text.size(); ++at) {
        quoted ^= text[at] == '"';
        if (quoted || (text[at] != ';' && text[at] != ':')) continue;
        if (at > start) add_parameter(line, text.substr(start, at - start));
        start = at + 1;
        if (text[at] == ';') continue;
        line.name = to_lower(name.substr(name.rfind('.') + 1));
        line.value.erase(0, start);
        return;
    }
    line.parameters.clear();
}

}  // namespace

std::string_view ContentLine::parameter(std::string_view wanted) const {
    for (const auto& [key, text] : parameters) {
        if (key == wanted) return text;
    }
    return {};
}

bool ContentLine::has_encoding(std::string_view encoding) const {
    return std::any_of(parameters.begin(), parameters.end(), [&](const auto& each) {
        return (each.first.empty() || each.first == "encoding") && equal_ignoring_case(each.second, encoding);
    });
}

std::string ContentLine::component() const {
    return name == "begin" || name == "end" ? to_lower(trim(value)) : "";
}

bool is_bookkeeping(std::string_view name) {
    // A UID would pass for an address.
    constexpr auto names = std::to_array<std::string_view>(
        {"version", "prodid", "calscale", "method", "uid", "related-to", "dtstamp", "sequence", "transp",
         "class", "action", "trigger", "rev", "x-abuid", "x-ms-ol-design", "x-ms-ol-default-postal-address"});
    return std::ranges::find(names, name) != names.end() || name.starts_with("x-microsoft-cdo-");
}

ContentLines::ContentLines(const Content& content, std::string_view declared_charset)
    : converted_(convert_if_wide(content, declared_charset)),
      content_(converted_.empty() ? content : Content(converted_)),
      window_(content_),
      offset_(extract::blank_start_size(window_.first({}, extract::from_line_reach))),
      line_end_(extract::line_end_of(window_.first({offset_}, extract::from_line_reach))) {}

std::string_view ContentLines::take_physical_line() {
    const uint64_t end = window_.find({offset_, window_.size()}, {&line_end_, 1}) + 1;
    const std::string_view line = window_.first({offset_, end}, most_held + 1);
    offset_ += line.size();
    return line;
}

std::optional<ContentLine> ContentLines::next() {
    if (offset_ >= window_.size()) return std::nullopt;
    ContentLine line;
    const auto take = [&](size_t skipped) {
        const std::string_view physical = take_physical_line();
        line.written += physical;
        if (line.written.size() > most_held)
            throw Trouble(Status::limit, "a property is larger than 128 MiB");
        line.value += without_line_end(physical.substr(skipped));
    };
    take(peek().starts_with(extract::utf8_mark) ? extract::utf8_mark.size() : 0);
    const bool is_quoted_printable =
        to_lower(std::string_view(line.value).substr(0, line.value.find(':'))).find("quoted-printable") !=
        npos;
    while (!peek().empty()) {
        if (is_quoted_printable && line.value.ends_with('=') && !peek().starts_with("END:V")) {
            line.value.pop_back();
            take(0);
        } else if (is_fold(peek())) {
            take(predates_rfcs_ ? 0 : 1);  // Then the space that starts a fold was part of the text.
        } else {
            break;
        }
    }
    if (is_fold(line.value)) line.value = std::string(trim(line.value));
    split(line);
    if (line.is_base64()) {
        while (is_bare_base64(peek(), line_end_) || is_fold(peek())) take(0);
    }
    if (line.name == "version") predates_rfcs_ = trim(line.value) == "2.1" || trim(line.value) == "1.0";
    line.predates_rfcs = predates_rfcs_;
    return line;
}

}  // namespace windrow::formats
