#include "formats/ole/word_text.h"

#include <utility>

#include "base/ascii.h"
#include "formats/sdk/drop_cap.h"
#include "formats/sdk/field_code.h"

namespace windrow::formats::ole {
namespace {

enum Control : char {
    comment_mark = 0x05,
    cell_end = 0x07,
    paragraph_end = 0x0D,
    field_begin = 0x13,
    field_separator,
    field_end,
    fixed_hyphen = 0x1E,
    optional_hyphen,
};

}  // namespace

void WordText::add(std::string_view utf8, const Marks& marks, bool is_hidden) {
    if (marks.deleted || marks.inserted) findings_.flag(flags::revisions);
    // What was inserted and then deleted never stood beside its neighbours.
    const bool is_fleeting = marks.deleted && marks.inserted;
    if (std::exchange(was_fleeting_, is_fleeting) != is_fleeting) paragraph_.add(" ", {Change::deleted});
    const Change change = marks.deleted ? Change::deleted : marks.inserted ? Change::inserted : Change::none;
    if ((state_.change == Change::deleted) != marks.deleted && !fields_.empty() && !fields_.back().in_result)
        fields_.back().instruction += ' ';
    state_ = {change, is_hidden};
    while (!utf8.empty()) {
        const size_t plain =
            std::find_if(utf8.begin(), utf8.end(), [](unsigned char c) { return c < ' '; }) - utf8.begin();
        if (plain > 0) add_plain(utf8.substr(0, plain));
        if (plain == utf8.size()) return;
        add_control(utf8[plain], marks);
        utf8.remove_prefix(plain + 1);
    }
}

void WordText::add_form_field(const FormField& field) {
    if (!fields_.empty() && field.chosen < field.entries.size())
        fields_.back().stand_in = field.entries[field.chosen];
    for (const std::string& entry : field.entries) add_aside(entry);
    add_aside(field.help);
}

void WordText::add_control(char control, const Marks& marks) {
    constexpr size_t deepest_field = 1000;
    switch (control) {
        case field_begin:
            if (fields_.size() < deepest_field) fields_.emplace_back();
            break;
        case field_separator: end_instruction(); break;
        case field_end: end_field(); break;
        case cell_end:
            abandon_instruction();
            end_paragraph(true);
            if (marks.paragraph.ends_row) return end_row();
            if (gap_ == " ") gap_.clear();
            gap_ += '\t';
            break;
        case paragraph_end:
            // A dropped capital is a paragraph of its own, whose end must not split its word.
            if (marks.paragraph.is_drop_cap && is_dropped_letter(start_)) break;
            abandon_instruction();
            end_paragraph(marks.paragraph.in_table);
            break;
        case '\t': add_plain(marks.paragraph.in_table ? " " : "\t"); break;
        case '\v':
        case '\f': add_plain(marks.paragraph.in_table ? " " : "\n"); break;
        case fixed_hyphen: add_plain("-"); break;
        case comment_mark:
        case optional_hyphen: break;
        default: add_plain(" ");
    }
}

void WordText::add_plain(std::string_view utf8) {
    constexpr size_t longest_drop_cap = 16;
    if (!fields_.empty() && !fields_.back().in_result) {
        fields_.back().instruction += utf8;
        return;
    }
    if (!trim(utf8).empty()) {
        if (!fields_.empty()) fields_.back().stand_in.clear();
        if (state_.is_hidden) findings_.flag(flags::hidden);
    }
    if (start_.size() < longest_drop_cap) start_ += utf8.substr(0, longest_drop_cap);
    paragraph_.add(utf8, state_);
}

void WordText::end_instruction() {
    if (fields_.empty() || std::exchange(fields_.back().in_result, true)) return;
    FieldWords words = words_of_field(fields_.back().instruction);
    if (!words.shown.empty()) fields_.back().stand_in = std::move(words.shown);
    if (!words.aside.empty())
        add_aside(state_.change == Change::deleted ? marked(words.aside, Mark::deleted) : words.aside);
}

void WordText::end_field() {
    if (fields_.empty()) return;
    end_instruction();
    const std::string stand_in = std::move(fields_.back().stand_in);
    fields_.pop_back();
    if (!stand_in.empty()) add_plain(stand_in);
}

/// A field that is never closed must not swallow the text after it.
void WordText::abandon_instruction() {
    if (!fields_.empty() && !std::exchange(fields_.back().in_result, true))
        add_aside(fields_.back().instruction);
}

void WordText::end_paragraph(bool in_table) {
    start_.clear();
    if (!in_table && in_row_) end_row();
    in_row_ = in_table;
    paragraph_.take_versions([&](std::string_view version) {
        if (!in_table) {
            findings_.text(version);
            findings_.text("\n");
        } else if (!trim(version).empty()) {
            findings_.text(std::exchange(gap_, " "));
            findings_.text(trim(version));
        }
    });
}

void WordText::end_row() {
    gap_.clear();
    in_row_ = false;
    findings_.end_line();
}

void WordText::finish() {
    abandon_instruction();
    if (!start_.empty()) end_paragraph(false);
    findings_.line(asides_);
}

}  // namespace windrow::formats::ole
