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
constexpr std::string_view header = "%PDF-";
constexpr std::string_view trailer_keyword = "startxref";

/// The list of a PDF's objects is a table, or an object itself.
bool has_object_list_at(const Content& content, uint64_t offset) {
    constexpr size_t longest_opening = 4096;
    if (offset >= content.size()) return false;
    std::string buffer;
    const std::string_view opening = trim(content.read(offset, longest_opening, buffer));
    if (opening.starts_with("xref")) return true;
    return opening.substr(std::min(opening.find_first_not_of("0123456789 \r\n"), opening.size()))
               .starts_with("obj") &&
           opening.find("/XRef") <= std::min(opening.find("stream"), opening.find("endobj"));
}

/// Whether the trailer whose keyword lies at `trailer` fits a PDF that starts at `start`.
bool fits(const Content& content, uint64_t trailer, uint64_t start) {
    constexpr size_t longest_number = 32;
    if (trailer < start) return false;
    std::string buffer;
    const std::string_view number =
        trim(content.read(trailer + trailer_keyword.size(), longest_number, buffer));
    uint64_t offset = 0;
    // The first trailer of a linearized PDF has 0, and ends no revision.
    if (std::from_chars(number.begin(), number.end(), offset).ec != std::errc() || offset == 0) return false;
    // Offsets may count the few bytes before a file's first header.
    return (offset < trailer - start && has_object_list_at(content, start + offset)) ||
           (start < reach && offset < trailer && has_object_list_at(content, offset));
}

/// Where the file's last trailer has its keyword, if that is near the end; else the file's size.
uint64_t find_last_trailer(const Content& content) {
    const uint64_t start = content.size() - std::min(content.size(), reach);
    std::string buffer;
    const size_t found = content.read(start, reach, buffer).rfind(trailer_keyword);
    return found == npos ? content.size() : start + found;
}

class PartFinder {
  public:
    explicit PartFinder(const Content& content)
        : content_(content), window_(content), size_(content.size()) {}

    std::vector<PdfPart> find() {
        const size_t start = window_.first({}, reach).find(header);
        parts_ = {{{start == npos ? 0 : start, size_}}};
        uint64_t trailer = find(trailer_keyword, parts_[0].range.begin);
        for (uint64_t next = parts_[0].range.begin; next < size_;) {
            next = find(header, next + 1);
            for (; trailer < next; trailer = find(trailer_keyword, trailer + 1)) note_trailer(trailer);
            if (next == size_) break;
            // The header of a PDF that is only attached to this one lies within an object.
            if (end_ > 0 && next_object_ > next) {
                start_part(end_, next);
            } else if (follows_cut_pdf(next, trailer)) {
                start_part(next, next);
            }
        }
        close_part(size_);
        return std::move(parts_);
    }

  private:
    uint64_t find(std::string_view needle, uint64_t from) { return window_.find({from, size_}, needle); }

    /// Whether the header at `start` follows a PDF that has lost its end. `trailer` is the first after it.
    bool follows_cut_pdf(uint64_t start, uint64_t trailer) {
        const uint64_t last_trailer = find_last_trailer(content_);
        if (fits(content_, last_trailer, parts_.back().range.begin)) return false;
        if (fits(content_, last_trailer, start)) return true;
        constexpr uint64_t longest_keyword = 8;
        if (trim(window_.first({start - std::min(start, longest_keyword), start}, longest_keyword))
                .ends_with("stream"))
            return false;
        return fits(content_, trailer, start);
    }

    void note_trailer(uint64_t trailer) {
        constexpr size_t longest_trailer = 64;
        constexpr std::string_view end_mark = "%%EOF";
        if (!fits(content_, trailer, parts_.back().range.begin)) return;
        const std::string_view bytes = window_.first({trailer, size_}, longest_trailer);
        const size_t mark = bytes.find(end_mark);
        if (mark == npos) return;
        note_revision(trailer);
        end_ = trailer + std::min(bytes.find_first_not_of("\r\n", mark + end_mark.size()), bytes.size());
        if (next_object_ < end_) next_object_ = find(" obj", end_);
    }

    /// If objects were added between the last end and `limit`, that end was an earlier revision's.
    void note_revision(uint64_t limit) {
        if (end_ > 0 && next_object_ < limit) parts_.back().earlier_ends.push_back(end_);
    }

    void close_part(uint64_t end) {
        note_revision(end);
        parts_.back().range.end = end;
        end_ = 0;
    }

    /// Ends the current PDF at `end`, and starts the next at `start`.
    void start_part(uint64_t end, uint64_t start) {
        close_part(end);
        bool is_blank = true;
        window_.for_each_chunk({end, start}, [&](std::string_view bytes) {
            is_blank &= std::ranges::all_of(bytes, [](char byte) { return byte == 0 || is_space(byte); });
        });
        if (!is_blank) parts_.push_back({{end, start}, false});
        parts_.push_back({{start, size_}});
    }

    const Content& content_;
    Window window_;
    uint64_t size_;
    std::vector<PdfPart> parts_;
    /// Where the current PDF's latest revision so far ends, or 0; and the first object after that.
    uint64_t end_ = 0;
    uint64_t next_object_ = 0;
};

}  // namespace

std::vector<PdfPart> find_pdf_parts(const Content& content) {
    return PartFinder(content).find();
}

bool is_prefixed_pdf(const Content& content, std::string_view head) {
    const size_t start = head.substr(0, reach).find(header);
    // Writers put bytes beyond ASCII after the header. An example in a text has none.
    if (start == npos || std::ranges::all_of(head.substr(start, reach), is_ascii)) return false;
    const uint64_t trailer = find_last_trailer(content);
    if (trailer == content.size()) return false;
    return fits(content, trailer, find_pdf_parts(content).back().range.begin);
}

}  // namespace windrow::extract
