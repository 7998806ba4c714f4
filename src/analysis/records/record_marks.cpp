#include "analysis/records/record_marks.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/records/rows.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
/// The bytes with which all marks start.
constexpr std::string_view mark_lead = marks::escaped.substr(0, 2);

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ';
}

void append_decoded(std::string& out, char escaped) {
    out += is_control(escaped) && escaped != '\t' ? ' ' : escaped;
}

void append_escape(std::string& out, char escaped) {
    constexpr std::string_view bytes = "\"\\ \r\t\b\f";
    constexpr std::string_view letters = "\"\\nrtbf";
    const size_t known = bytes.find(escaped);
    out += known == npos ? fmt::format("\\u{:04x}", static_cast<int>(escaped))
                         : std::string{'\\', letters[known]};
}

std::string restore(std::string_view text, bool is_as_written) {
    // The mark that ends an addition comes after its space.
    constexpr std::string_view addition_closer = marks::addition_end.substr(1);
    std::string out;
    for (size_t at = 0; (at = text.find(mark_lead)) != npos;) {
        out += text.substr(0, at);
        text.remove_prefix(at);
        size_t size = marks::escaped.size();
        const char next = size < text.size() ? text[size] : 'x';
        if (text.starts_with(marks::record_start)) {
            if (next == ' ') out += '\n';
            size += next == ' ' || next == '\n' ? 1 : 0;
        } else if (text.starts_with(marks::escaped) &&
                   (next == '"' || next == '\\' || next == ' ' || (is_control(next) && next != '\n'))) {
            is_as_written ? append_escape(out, next) : append_decoded(out, next);
            ++size;
        } else if (text.starts_with(marks::addition_start)) {
            size = marks::addition_start.size();
            if (is_as_written) {
                size = std::min(text.find(addition_closer), text.size() - addition_closer.size()) +
                       addition_closer.size();
            } else {
                out += " (";
            }
        } else if (text.starts_with(addition_closer)) {
            if (out.ends_with(' ')) out.pop_back();
            out += ')';
            size = addition_closer.size();
        } else {
            out += text.substr(0, size = mark_lead.size());
        }
        text.remove_prefix(size);
    }
    return out += text;
}

}  // namespace

std::string without_marks(std::string_view text) {
    return restore(text, false);
}

std::string record_on_line(std::string_view line) {
    if (!line.ends_with(marks::record_end)) return restore(without_line_end(line), true);
    size_t start = line.find(marks::record_start);
    while (line.substr(start).starts_with(marks::inner_break))
        start = line.find(marks::record_start, start + 1);
    // A line of a giant text may have been read without its start.
    return restore(line.substr(start).starts_with(marks::record_end) ? line : line.substr(start), true);
}

}  // namespace windrow::analysis
