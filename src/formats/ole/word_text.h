#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/ole/findings.h"
#include "formats/ole/word_marks.h"
#include "formats/ole/word_strings.h"
#include "formats/sdk/paragraph_text.h"

namespace windrow::formats::ole {

/// Turns Word's characters into paragraphs and rows. What would break their phrases comes at the end, such
/// as furigana and the targets of links.
class WordText {
  public:
    explicit WordText(Findings& findings) : findings_(findings) {}

    void add(std::string_view utf8, const Marks& marks, bool is_hidden);
    /// For the open field. Its choice stands in its place, and all its entries come at the end.
    void add_form_field(const FormField& field);
    void add_aside(std::string_view lines) { asides_.append(lines).append("\n"); }
    void finish();

  private:
    struct OpenField {
        std::string instruction;
        bool in_result = false;
        /// Shown unless it has a result.
        std::string stand_in;
    };

    void add_control(char control, const Marks& marks);
    void add_plain(std::string_view utf8);
    void end_instruction();
    void end_field();
    void abandon_instruction();
    void end_paragraph(bool in_table);
    void end_row();

    Findings& findings_;
    ParagraphText paragraph_;
    RunState state_;
    /// The last run was inserted and then deleted.
    bool was_fleeting_ = false;
    /// The start of the open paragraph, as far as a dropped capital needs it.
    std::string start_;
    /// What goes before the next text in the open row: a tab for each cell that has ended, or a space.
    std::string gap_;
    bool in_row_ = false;
    std::vector<OpenField> fields_;
    std::string asides_;
};

}  // namespace windrow::formats::ole
