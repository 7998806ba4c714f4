#pragma once

#include <string_view>
#include <vector>

#include "formats/pdf/leveller.h"
#include "formats/pdf/page_contents.h"

namespace windrow::formats {

/// The text parameters of the graphics state.
struct TextStyle {
    Font* font = nullptr;
    float size = 0;
    float character_spacing = 0;
    float word_spacing = 0;
    float horizontal_scale = 1;
    float leading = 0;
    float rise = 0;
    bool is_invisible = false;
};

/// Works out where the strings of a page put their characters.
class Typesetter {
  public:
    explicit Typesetter(PageContents& page) : page_(page) {}

    /// The text matrix, and its value at the start of the line.
    struct Pen {
        fz_matrix now = fz_identity;
        fz_matrix line = fz_identity;
    };
    Pen pen;

    void start_line(float x, float y) { pen.now = pen.line = fz_pre_translate(pen.line, x, y); }
    /// `transform` leads from user space to the page.
    void show(std::string_view bytes, const TextStyle& style, const fz_matrix& transform);
    /// Moves the pen back by thousandths of the font's size.
    void kern(float amount, const TextStyle& style);

    /// Marked content may give `actual_text`, which stands for the characters that are drawn until it ends.
    void begin_mark(std::string actual_text);
    void end_mark();

  private:
    struct Mark {
        std::string actual_text;
        size_t first_glyph;
    };

    void move_pen(float distance, const TextStyle& style);
    void add(Glyph glyph, char32_t character);
    /// The characters share the glyph's width.
    void add_several(Glyph glyph, std::u32string characters);
    void note_invisible(fz_point place);

    PageContents& page_;
    Leveller leveller_;
    std::vector<Mark> marks_;
    bool follows_space_ = false;
};

}  // namespace windrow::formats
