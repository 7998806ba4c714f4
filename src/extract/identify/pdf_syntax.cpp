#include "extract/identify/pdf_syntax.h"

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "extract/identify/window.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// How far from each end of the file readers of PDF look for its header and its trailer.
constexpr size_t reach = 1024;

/// The list of a PDF's objects is a table, or an object itself.
bool has_object_list_at(const Content& content, uint64_t offset) {
    constexpr size_t longest_opening = 24;
    if (offset >= content.size()) return false;
    std::string buffer;
    const std::string_view opening = trim(content.read(offset, longest_opening, buffer));
    return opening.starts_with("xref") ||
           opening.substr(std::min(opening.find_first_not_of("0123456789 "), opening.size()))
               .starts_with("obj");
}

/// The last trailer cannot tell: its offset may fit the first PDF too, as it does if both are linearized.
bool has_second_pdf(const Content& content, uint64_t start) {
    Window window(content);
    const uint64_t end = window.find({start, content.size()}, "%%EOF");
    return window.find({end, content.size()}, "%PDF-") < content.size();
}

}  // namespace

bool is_prefixed_pdf(const Content& content, std::string_view head) {
    const size_t start = head.substr(0, reach).find("%PDF-");
    // Writers put bytes beyond ASCII after the header. An example in a text has none.
    if (start == npos || std::ranges::all_of(head.substr(start, reach), is_ascii)) return false;
    std::string buffer;
    const std::string_view tail =
        content.read(content.size() - std::min(content.size(), reach), reach, buffer);
    constexpr std::string_view keyword = "startxref";
    const size_t trailer = tail.rfind(keyword);
    if (trailer == npos) return false;
    const std::string_view number = trim(tail.substr(trailer + keyword.size()));
    uint64_t offset = 0;
    return std::from_chars(number.begin(), number.end(), offset).ec == std::errc() &&
           (has_object_list_at(content, start + offset) || has_object_list_at(content, offset)) &&
           !has_second_pdf(content, start);
}

}  // namespace windrow::extract
