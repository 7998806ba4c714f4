#include "formats/sdk/marked_text.h"

#include <algorithm>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/text_marks.h"

namespace windrow::formats {
namespace {

analysis::Role role_at(std::string_view text, size_t at) {
    const int character = next_character(text, at);
    return character < 0x80 ? analysis::Role::letter : analysis::look_up_character(character).role;
}

/// Whether a mark may open or close before byte `at`.
bool is_boundary(std::string_view text, size_t at) {
    if (at == 0 || at >= text.size() || is_space(text[at - 1]) || is_space(text[at])) return true;
    if (is_continuation_byte(text[at])) return false;
    const analysis::Role next = role_at(text, at);
    if (next == analysis::Role::mark) return false;
    return next == analysis::Role::unspaced ||
           role_at(text, character_start(text, at - 1)) == analysis::Role::unspaced;
}

void append_marked(std::string& out, std::string_view text, Mark mark) {
    while (!text.empty()) {
        const auto end =
            std::find_if(text.begin(), text.end(), [](char c) { return c != ' ' && is_space(c); });
        const std::string_view cell = text.substr(0, end - text.begin() + 1);
        text.remove_prefix(cell.size());
        const std::string_view words = trim(cell);
        if (words.empty()) {
            out += cell;
            continue;
        }
        const size_t indent = words.data() - cell.data();
        out += cell.substr(0, indent);
        out += mark == Mark::hidden ? marks::hidden : marks::deleted;
        out += words;
        out += marks::end;
        out += cell.substr(indent + words.size());
    }
}

}  // namespace

void MarkedText::note_span(size_t size, Mark mark) {
    if (size == 0) return;
    if (spans_.empty() || spans_.back().mark != mark || spans_.back().end != text_.size())
        spans_.push_back({text_.size(), text_.size(), mark});
    spans_.back().end += size;
}

std::vector<MarkedText::Span> MarkedText::widened_spans() const {
    const std::string_view text = text_;
    std::vector<Span> widened;
    size_t taken = 0;
    for (Span span : spans_) {
        // A word that has parts of both kinds stays with the first.
        span.begin = std::max(span.begin, taken);
        while (span.begin < span.end && is_space(text[span.begin])) ++span.begin;
        while (span.begin < span.end && is_space(text[span.end - 1])) --span.end;
        if (span.begin >= span.end) continue;
        while (!is_boundary(text, span.begin)) --span.begin;
        while (!is_boundary(text, span.end)) ++span.end;
        if (!widened.empty() && widened.back().mark == span.mark &&
            trim(text.substr(taken, span.begin - taken)).empty()) {
            widened.back().end = span.end;
        } else {
            widened.push_back(span);
        }
        taken = span.end;
    }
    return widened;
}

std::string MarkedText::str() const {
    const std::string_view text = text_;
    std::string out;
    size_t written = 0;
    for (const Span& span : widened_spans()) {
        out += text.substr(written, span.begin - written);
        append_marked(out, text.substr(span.begin, span.end - span.begin), span.mark);
        written = span.end;
    }
    out += text.substr(written);
    return out;
}

void MarkedText::clear() {
    text_.clear();
    spans_.clear();
}

std::string marked(std::string_view utf8, Mark mark) {
    if (mark == Mark::none) return std::string(utf8);
    std::string out;
    append_marked(out, utf8, mark);
    return out;
}

}  // namespace windrow::formats
