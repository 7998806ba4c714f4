#include "review/criteria.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "base/quantity.h"
#include "extract/charset/lists.h"
#include "extract/charset/load_table.h"
#include "extract/production/columns.h"
#include "model/bates.h"
#include "model/item.h"
#include "search/syntax/lexer.h"

namespace windrow::review {
namespace {

constexpr size_t npos = std::string_view::npos;
using Headings = std::span<const std::string_view>;

struct Line {
    uint64_t number;
    std::string text;
    char separator;
    std::vector<std::string> cells;
};

bool is_heading(std::string_view cell, Headings headings) {
    std::string letters = to_lower(cell);
    std::erase_if(letters, [](char c) { return is_ascii(c) && !is_alphanumeric(c) && c != '*' && c != '~'; });
    if (letters.ends_with('s') && std::ranges::count(headings, letters) == 0) letters.pop_back();
    return std::ranges::count(headings, letters) > 0;
}

/// Such as "12.", "12)", "(12)" or "(b)". Before a tab, also "12", "b." and "iv.".
bool is_numbering(std::string_view mark, bool is_before_tab) {
    const bool is_bracketed = mark.ends_with(')');
    const bool is_closed = is_bracketed || mark.ends_with('.');
    if (is_bracketed && mark.starts_with('(')) mark.remove_prefix(1);
    if (is_closed) mark.remove_suffix(1);
    if (mark.empty() || mark.size() > 4) return false;
    if (std::ranges::all_of(mark, is_digit)) return is_closed || is_before_tab;
    const bool counts =
        (mark.size() == 1 && is_letter(mark[0])) || to_lower(mark).find_first_not_of("ivx") == npos;
    return counts && is_closed && is_before_tab;
}

bool is_bullet(std::string_view mark, bool is_before_tab) {
    // The last two are how Word's own bullets are pasted.
    constexpr auto bullets =
        std::to_array<std::string_view>({"•", "◦", "▪", "·", "-", "–", "—", "\uF0B7", "\uF0A7"});
    return std::ranges::count(bullets, mark) > 0 || (is_before_tab && (mark == "o" || mark == "*"));
}

std::string_view without_list_marks(std::string_view text) {
    const std::vector<std::string_view> pieces = search::split_at_blanks(text);
    if (pieces.empty()) return {};
    const bool is_before_tab = pieces.size() > 1 && *pieces[0].end() == '\t';
    const bool is_marked =
        pieces.size() > 1 && (is_bullet(pieces[0], is_before_tab) || is_numbering(pieces[0], is_before_tab));
    text = {pieces[is_marked ? 1 : 0].begin(), pieces.back().end()};
    return trim(text.substr(0, text.find_last_not_of(",;") + 1));
}

/// As split_cells, but quotes stay, as they mark phrases in a list that was typed.
std::vector<std::string> split_as_typed(std::string_view text, char separator) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (const char c : text) {
        is_quoted ^= c == '"';
        if (c == separator && !is_quoted) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (std::string& cell : cells) cell = std::string(trim(cell));
    return cells;
}

class ColumnReader {
  public:
    ColumnReader(const std::string& path, Headings headings, bool is_screen = false)
        : list_{path}, headings_(headings), is_screen_(is_screen) {
        // Far above any agreed list, and enough for reviewers' choices.
        constexpr size_t most_lines = 10'000'000;
        extract::for_each_list_row(path, [&](const extract::ListRow& row) {
            if (lines_.size() == most_lines)
                throw UsageError(fmt::format("{} has over {}", path, format_count(most_lines, "line")));
            if (!row.text.starts_with("# "))
                lines_.push_back({row.line, std::string(row.text), row.separator, row.cells()});
        });
    }

    List read() {
        const size_t all_lines = lines_.size();
        const std::optional<size_t> headed = take_heading();
        for (Line& line : lines_) {
            const bool is_typed =
                !quotes_all_ && (line.separator == '\t' || !is_csv()) && line.text.find("\"\"") == npos;
            if (line.separator != 0 && is_typed) line.cells = split_as_typed(line.text, line.separator);
        }
        if (all_lines > 0 && lines_.size() == all_lines && heads_columns(lines_[0].text))
            throw UsageError(list_.path + " starts with headings, but no rows with the same columns follow");
        const std::optional<size_t> column = headed ? headed : find_only_column();
        for (const Line& line : lines_) {
            if (!column && (line.separator == '\t' || is_csv())) {
                throw UsageError(
                    fmt::format("{} has several columns; put the heading `{}` above the one to read",
                                list_.path, headings_[0]));
            }
            const std::string_view text = without_list_marks(column ? cell_of(line, *column) : line.text);
            if (!text.empty()) list_.entries.push_back({line.number, std::string(text)});
        }
        return std::move(list_);
    }

  private:
    bool is_csv() const { return to_lower(list_.path).ends_with(".csv"); }

    /// The cell with the earliest of the headings.
    std::vector<std::string>::const_iterator find_heading(const std::vector<std::string>& cells) const {
        for (const std::string_view& heading : headings_) {
            const auto cell = std::ranges::find_if(cells, [&](const std::string& each) {
                return is_heading(each, {&heading, 1});
            });
            if (cell != cells.end()) return cell;
        }
        return cells.end();
    }

    bool heads_columns(std::string_view line) const {
        const size_t separator = line.find_first_of(",;\t");
        if (separator == npos) return false;
        const std::vector<std::string> cells = analysis::split_cells(line, line[separator]);
        return find_heading(cells) != cells.end();
    }

    void pass_over(const Line& line, bool may_be_a_term) const {
        const std::string place = fmt::format("{}, line {}: `{}`", list_.path, line.number, line.text);
        if (is_screen_ && may_be_a_term)
            throw UsageError(place +
                             " may be a term or a title; move it down the list, or put `# ` before it");
        print_diagnostic(place + " is taken for a title");
    }

    /// Drops the heading and the titles above it. In the middle of a list, such a word is an entry.
    /// Returns its column, unless it stands alone on its line and so tells none.
    std::optional<size_t> take_heading() {
        constexpr size_t most_titles = 5;
        for (size_t at = 0; at < std::min(lines_.size(), most_titles + 1); ++at) {
            const std::vector<std::string>& cells = lines_[at].cells;
            const auto cell = find_heading(cells);
            if (cell == cells.end() || lines_.size() == at + 1) continue;
            const bool heads_table =
                std::ranges::count(cells, "") + 1 < std::ssize(cells) && !is_numbering(cells[0], true);
            const bool is_mere_word = !heads_table && cell->find_first_of(" :") == npos;
            const bool is_set_apart = at == 0 || lines_[at].number > lines_[at - 1].number + 1;
            if (!heads_table && (!is_set_apart || (at > 0 && is_mere_word) || is_numbering(cells[0], true)))
                continue;
            for (size_t title = 0; title < at; ++title) pass_over(lines_[title], !heads_table);
            if (!heads_table) pass_over(lines_[at], is_mere_word);

            const size_t column = cell - cells.begin();
            quotes_all_ = lines_[at].text.starts_with('"') && (is_csv() || heads_table);
            lines_.erase(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(at) + 1);
            return heads_table ? std::optional(column) : std::nullopt;
        }
        return std::nullopt;
    }

    /// The column that holds all but the lines' numbers or bullets.
    std::optional<size_t> find_only_column() const {
        std::optional<size_t> column;
        for (const Line& line : lines_) {
            for (size_t at = 0; at < line.cells.size(); ++at) {
                const std::string& cell = line.cells[at];
                const bool is_mark = at == 0 && line.cells.size() > 1 && !line.cells[1].empty() &&
                                     (line.separator == '\t' || is_csv()) &&
                                     (is_numbering(cell, true) || is_bullet(cell, true));
                if (cell.empty() || is_mark) continue;
                if (column && *column != at) return std::nullopt;
                column = at;
            }
        }
        return column.value_or(0);
    }

    std::string_view cell_of(const Line& line, size_t column) const {
        if (column >= line.cells.size()) return line.cells.size() == 1 ? line.text : std::string_view();
        const std::string_view cell = line.cells[column];
        // These are a spreadsheet's quotes, not a phrase's.
        const bool is_wrapped = line.separator == 0 && is_csv() && cell == line.text &&
                                cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1 &&
                                (quotes_all_ || cell.find_first_of(",;") != npos);
        return is_wrapped ? cell.substr(1, cell.size() - 2) : cell;
    }

    List list_;
    Headings headings_;
    bool is_screen_;
    std::vector<Line> lines_;
    bool quotes_all_ = false;
};

bool may_name_an_item(const ListEntry& entry) {
    constexpr size_t digits_of_a_year = 4;
    const std::optional<BatesNumber> number = BatesNumber::parse(entry.text);
    return ItemId::parse(entry.text) || std::ranges::count_if(entry.text, is_digit) > 8 ||
           (number && (number->digits > digits_of_a_year || entry.text.find(' ') == npos));
}

List require_entries(List list, std::string_view noun) {
    if (list.entries.empty()) throw UsageError(fmt::format("{} holds no {}", list.path, noun));
    return list;
}

}  // namespace

List read_term_list(const std::string& path, bool is_screen) {
    constexpr auto headings = std::to_array<std::string_view>(
        {"term", "searchterm", "agreedterm", "agreedsearchterm", "proposedterm", "proposedsearchterm",
         "query", "querie", "searchquery", "searchstring", "keyword"});
    return require_entries(ColumnReader(path, headings, is_screen).read(), "terms");
}

List read_id_list(const std::string& path) {
    // An id comes before a Bates number, as an index may not know the numbers of its deliveries.
    std::vector<std::string_view> headings = {"id", "itemid", "windrowid"};
    std::ranges::copy(extract::number_headings(), std::back_inserter(headings));
    if (extract::is_dat_or_json(path)) {
        List ids{path};
        extract::for_each_load_row(path, headings, [&](const extract::LoadRow& row) {
            if (!row.fault.empty())
                throw UsageError(fmt::format("{}, line {} {}", path, row.line, row.fault));
            if (const std::string_view id = row.find(headings); !id.empty())
                ids.entries.push_back({row.line, std::string(id)});
        });
        return require_entries(std::move(ids), "ids");
    }
    List list = ColumnReader(path, headings).read();
    // Any words above the first id are a title.
    list.entries.erase(list.entries.begin(), std::ranges::find_if(list.entries, may_name_an_item));
    return require_entries(std::move(list), "ids");
}

}  // namespace windrow::review
