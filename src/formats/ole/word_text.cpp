#include "formats/ole/word_text.h"

#include <array>

#include "base/ascii.h"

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

/// Whether a field's instruction is only machinery, with none of the writer's words.
bool is_machinery(std::string_view instruction) {
    constexpr auto names = std::to_array<std::string_view>(
        {"page", "numpages", "pageref", "ref", "noteref", "styleref", "seq", "toc", "embed", "shape", "date",
         "time", "symbol", "formtext", "formcheckbox", "formdropdown", "filename", "control"});
    const std::string name = to_lower(instruction.substr(0, instruction.find(' ')));
    return instruction.starts_with("HYPERLINK \\l") ||
           std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

void WordText::add(std::string_view utf8, Marks marks) {
    if (marks.deleted || marks.inserted) findings_.flag(flags::revisions);
    while (!utf8.empty()) {
        const size_t plain =
            std::find_if(utf8.begin(), utf8.end(), [](unsigned char c) { return c < ' '; }) - utf8.begin();
        if (plain > 0) add_plain(utf8.substr(0, plain), marks);
        if (plain == utf8.size()) return;
        add_control(utf8[plain], marks);
        utf8.remove_prefix(plain + 1);
    }
}

void WordText::add_drop_down(const DropDown& list) {
    if (!fields_.empty() && list.chosen < list.entries.size())
        fields_.back().choice = list.entries[list.chosen];
    for (const std::string& entry : list.entries) asides_.append(entry).append("\n");
}

void WordText::add_control(char control, Marks marks) {
    constexpr size_t deepest_field = 1000;
    switch (control) {
        case field_begin:
            if (fields_.size() < deepest_field) fields_.emplace_back();
            break;
        case field_separator: end_instruction(); break;
        case field_end: end_field(marks); break;
        case cell_end:
        case paragraph_end:
            // A field that is never closed must not swallow the text after it.
            end_instruction();
            add_plain(control == cell_end ? "\t" : "\n", {});
            end_paragraph();
            break;
        case '\t': add_plain("\t", marks); break;
        case '\v':
        case '\f': add_plain("\n", marks); break;
        case fixed_hyphen: add_plain("-", marks); break;
        case comment_mark:
        case optional_hyphen: break;
        default: add_plain(" ", marks);
    }
}

void WordText::add_plain(std::string_view utf8, Marks marks) {
    if (!fields_.empty() && !fields_.back().in_result) {
        if (std::exchange(previous_, marks).deleted != marks.deleted) fields_.back().instruction += ' ';
        fields_.back().instruction += utf8;
        return;
    }
    if (!fields_.empty() && !trim(utf8).empty()) fields_.back().choice.clear();
    if (marks.hidden && !trim(utf8).empty()) findings_.flag(flags::hidden);
    // What was inserted and then deleted never stood beside its neighbours.
    if ((marks.deleted && marks.inserted) != (previous_.deleted && previous_.inserted)) former_ += ' ';
    previous_ = marks;
    if (!marks.deleted) current_ += utf8;
    if (marks.deleted || !marks.inserted) former_ += utf8;
    has_deletion_ = has_deletion_ || marks.deleted;
}

void WordText::end_instruction() {
    if (fields_.empty() || std::exchange(fields_.back().in_result, true)) return;
    const std::string_view instruction = trim(fields_.back().instruction);
    if (!instruction.empty() && !is_machinery(instruction)) asides_.append(instruction).append("\n");
}

void WordText::end_field(Marks marks) {
    if (fields_.empty()) return;
    end_instruction();
    const std::string choice = std::move(fields_.back().choice);
    fields_.pop_back();
    if (!choice.empty()) add_plain(choice, marks);
}

void WordText::end_paragraph() {
    findings_.text(current_);
    if (std::exchange(has_deletion_, false)) asides_.append(trim(former_)).append("\n");
    current_.clear();
    former_.clear();
}

void WordText::finish() {
    end_instruction();
    end_paragraph();
    findings_.line(asides_);
}

}  // namespace windrow::formats::ole
