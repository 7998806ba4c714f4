#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats {

/// What a passage is, in the terms of model/text_marks.h.
enum class Mark : uint8_t { none, hidden, deleted };

/// Text, such as a paragraph, of which parts are hidden or deleted.
///
/// A mark closes within its line and cell. It is widened to the white space on each side, so that it splits
/// no word or address, except in scripts without spaces. Neighbouring marks of a kind merge.
class MarkedText {
  public:
    void add(std::string_view utf8, Mark mark = Mark::none) {
        if (mark != Mark::none) note_span(utf8.size(), mark);
        text_ += utf8;
    }

    /// The text without its marks.
    std::string_view plain() const { return text_; }
    bool has_marks() const { return !spans_.empty(); }
    /// The text with its marks.
    std::string str() const;
    void clear();

  private:
    struct Span {
        size_t begin;
        size_t end;
        Mark mark;
    };

    void note_span(size_t size, Mark mark);
    std::vector<Span> widened_spans() const;

    std::string text_;
    std::vector<Span> spans_;
};

/// All of a text under one mark, line by line and cell by cell.
std::string marked(std::string_view utf8, Mark mark);

}  // namespace windrow::formats
