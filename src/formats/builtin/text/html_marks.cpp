#include "formats/builtin/text/html_marks.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "base/ascii.h"
#include "formats/sdk/names.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

bool has_no_content(std::string_view name) {
    return is_one_of(name, {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta",
                            "param", "source", "track", "wbr"});
}

bool hides(std::string_view style) {
    // Most styles name neither property, and are not worth copying.
    if (style.find("isplay") == npos && style.find("isibility") == npos && style.find("IS") == npos)
        return false;
    std::string rules = ';' + to_lower(style);
    std::erase_if(rules, is_space);
    return rules.find(";display:none") != npos || rules.find(";visibility:hidden") != npos;
}

Mark own_mark(const HtmlTag& tag) {
    const std::string_view name = tag.name;
    if (name == "del") return Mark::deleted;
    for (const HtmlTag::Attribute& attribute : tag.attributes) {
        const std::string_view key = attribute.name;
        if (key == "hidden" || (key == "style" && hides(attribute.value))) return Mark::hidden;
    }
    return Mark::none;
}

}  // namespace

void HtmlMarks::take(const HtmlTag& tag, bool is_block) {
    constexpr size_t deepest = 128;
    if (tag.is_end) return open_.empty() ? void() : end(tag.name, is_block);
    const Mark own = own_mark(tag);
    if ((own == Mark::none && open_.empty()) || tag.closes_itself || has_no_content(tag.name)) return;
    end_implied_by(tag.name, is_block);
    const Mark mark = own == Mark::none ? current() : own;
    if (mark != Mark::none && open_.size() < deepest) open_.push_back({tag.name, mark});
}

void HtmlMarks::end(std::string_view name, bool is_block) {
    const auto found = std::ranges::find(open_.rbegin(), open_.rend(), name, &Element::name);
    if (found != open_.rend()) {
        open_.erase(found.base() - 1, open_.end());
    } else if (is_block && !has_no_content(name)) {
        // It is of a block around the marked element, which was left open.
        open_.clear();
    }
}

/// Some elements need no end tag: the start of the next one ends them.
void HtmlMarks::end_implied_by(std::string_view name, bool is_block) {
    if (is_block && !open_.empty() && open_.back().name == "p") open_.pop_back();
    const bool is_cell = is_one_of(name, {"td", "th"});
    if (!is_cell && !is_one_of(name, {"tr", "li", "dd", "dt", "option"})) return;
    for (size_t depth = open_.size(); depth-- > 0;) {
        const std::string_view open = open_[depth].name;
        if (is_one_of(open, {"table", "ul", "ol", "dl", "select"})) return;
        if (open == name || ((is_cell || name == "tr") && is_one_of(open, {"td", "th"})))
            open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(depth), open_.end());
    }
}

void OtherReadings::add(std::string_view text, Mark mark) {
    const auto is_in_word = [](char c) { return is_alphanumeric(c) || !is_ascii(c); };
    while (!text.empty()) {
        const std::string_view piece = text.substr(0, text.find_first_of("\n\t"));
        if (!piece.empty()) {
            has_split_word_ |= is_within_word_ && is_in_word(piece.front());
            is_within_word_ = is_in_word(piece.back());
            // The space before a word comes with that word, wherever it stood.
            shown_ += mark == Mark::none ? piece : piece.starts_with(' ') ? " " : "";
            if (mark != Mark::none) marked_.append(piece) += ' ';
        }
        if (piece.size() == text.size()) return;
        text.remove_prefix(piece.size() + 1);
        end_line();
    }
}

std::vector<std::string> OtherReadings::take() {
    end_line();
    return std::exchange(readings_, {});
}

void OtherReadings::end_line() {
    if (!trim(marked_).empty() && !trim(shown_).empty()) {
        readings_.push_back(shown_);
        if (has_split_word_) readings_.push_back(marked_);
    }
    shown_.clear();
    marked_.clear();
    is_within_word_ = has_split_word_ = false;
}

}  // namespace windrow::formats
