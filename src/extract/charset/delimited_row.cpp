#include "extract/charset/delimited_row.h"

#include <algorithm>

#include "base/ascii.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Makes cells of a few bytes much quicker to find than std::string_view's own calls do.
bool has_at(std::string_view text, size_t at, std::string_view mark) {
    return at + mark.size() <= text.size() && text[at] == mark[0] &&
           text[at + mark.size() - 1] == mark.back();
}

class RowSplitter {
  public:
    RowSplitter(std::string_view text, bool is_last, const Delimiters& delimiters)
        : text_(text),
          is_last_(is_last),
          separator_(delimiters.separator),
          quote_(delimiters.quote),
          is_concordance_(delimiters.is_concordance()) {}

    size_t split(std::vector<std::string>& cells) {
        for (size_t at = 0, count = 0;; at += separator_.size()) {
            if (count == cells.size()) cells.emplace_back();
            std::string& cell = cells[count++];
            const size_t open = skip_padding(at);
            const size_t close = has_at(text_, open, quote_) ? find_close(open + quote_.size()) : npos;
            if (needs_more_) return 0;
            const size_t begin = close == npos ? open : open + quote_.size();
            at = close == npos ? find_edge(open) : skip_padding(close + quote_.size());
            cell = trim(text_.substr(begin, std::min(close, at) - begin));
            unescape(cell, close != npos);
            if (has_at(text_, at, separator_)) continue;
            cells.resize(count);
            return at < text_.size() ? at + 1 : is_last_ ? at : 0;
        }
    }

  private:
    size_t skip_padding(size_t at) const {
        while (at < text_.size() && (text_[at] == ' ' || text_[at] == '\r')) ++at;
        return at;
    }

    bool is_edge(size_t at) const {
        return at == text_.size() || text_[at] == '\n' || has_at(text_, at, separator_);
    }

    size_t find_edge(size_t at) const {
        while (!is_edge(at)) ++at;
        return at;
    }

    size_t find_close(size_t at) {
        has_doubled_quote_ = false;
        while ((at = text_.find(quote_, at)) != npos) {
            const size_t next = at + quote_.size();
            if (is_edge(skip_padding(next))) return at;
            const bool is_doubled = has_at(text_, next, quote_) &&
                                    !(is_concordance_ && is_edge(skip_padding(next + quote_.size())));
            if (!is_doubled && !is_concordance_) return npos;
            has_doubled_quote_ |= is_doubled;
            at = is_doubled ? next + quote_.size() : next;
        }
        needs_more_ = !is_last_;
        return npos;
    }

    void unescape(std::string& cell, bool is_quoted) const {
        if (is_quoted && has_doubled_quote_) replace_all(cell, std::string(quote_) += quote_, quote_);
        if (is_concordance_) return replace_all(cell, "®", "\n");
        // The apostrophe only keeps a spreadsheet from taking the cell for a formula.
        if (cell.size() > 1 && cell[0] == '\'' && std::string_view("=+-@ ").find(cell[1]) != npos)
            cell = std::string(trim(std::string_view(cell).substr(1)));
    }

    static void replace_all(std::string& cell, std::string_view from, std::string_view to) {
        std::string replaced;
        size_t copied = 0;
        for (size_t at = 0; (at = cell.find(from, copied)) != npos; copied = at + from.size())
            replaced.append(cell, copied, at - copied) += to;
        if (copied > 0) cell = trim(replaced.append(cell, copied));
    }

    std::string_view text_;
    bool is_last_;
    std::string_view separator_;
    std::string_view quote_;
    bool is_concordance_;
    bool has_doubled_quote_ = false;
    bool needs_more_ = false;
};

}  // namespace

std::vector<Delimiters> possible_delimiters(std::string_view line) {
    std::string_view quote = "\"";
    for (const std::string_view other : {"þ", "^", "~"}) {
        if (trim(line).starts_with(other)) quote = other;
    }
    std::vector<Delimiters> all;
    for (const std::string_view separator : {"\x14", "¶", "\t", "|", ",", ";", "^"}) {
        if (separator != quote && line.find(separator) != npos) all.push_back({separator, quote});
    }
    // A table of one column.
    if (all.empty()) all.push_back({quote == "\"" ? "\t" : "\x14", quote});
    return all;
}

size_t split_row(std::string_view text, bool is_last, const Delimiters& delimiters,
                 std::vector<std::string>& cells) {
    return RowSplitter(text, is_last, delimiters).split(cells);
}

}  // namespace windrow::extract
