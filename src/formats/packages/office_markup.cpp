#include "formats/packages/office_markup.h"

#include "base/ascii.h"
#include "formats/sdk/button_field.h"
#include "formats/sdk/drop_cap.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

using Role = OfficeRole;
using Change = Prose::Change;

/// Custom XML may use any name for its own ends.
bool is_office(const Element& element) {
    return element.is_in("openxmlformats.org") || element.is_in("microsoft") || element.is_in("/ooxml/");
}

}  // namespace

void OfficeMarkup::start(const Element& element) {
    // What lies within a property is statistics, such as the list of fonts.
    if (!open_.empty() && open_.back().role == Role::property) return skip_element();
    const OfficeRule& rule = rule_for(element.name);
    // In a flat file, the pictures of bullets lie among the definitions.
    if (definitions_depth_ != 0 && rule.role != Role::base64) {
        definitions_.take(element);
        return open_.push_back({Role::other});
    }
    for (const std::string_view attribute : rule.attributes) {
        if (attribute.empty()) break;
        prose_.line(element.text(attribute));
    }
    const Change outer_change = change_;
    const bool is_property = !open_.empty() && open_.back().role == Role::properties;
    const Role role = is_property ? Role::property : begin(rule.role, element);
    if (role == Role::skipped) return skip_element();
    open_.push_back({role, role == Role::paragraph, outer_change});
}

/// Returns the role that the element turns out to have.
Role OfficeMarkup::begin(Role role, const Element& element) {
    switch (role) {
        case Role::skipped: return is_office(element) ? role : Role::other;
        case Role::paragraph:
            if (!std::exchange(follows_drop_cap_, false)) prose_.open_paragraph();
            break;
        case Role::run: run_is_hidden_ = false; break;
        case Role::tab: add("\t"); break;
        case Role::line_break: add("\n"); break;
        case Role::hyphen: add("-"); break;
        case Role::symbol:  // In a drawing it only names a font.
            if (!element["char"].empty()) add(" ");
            break;
        case Role::insertion:
            return element.is_in("word") ? begin_change(Change::inserted, element) : Role::other;
        case Role::deletion:
            return element.is_in("word") ? begin_change(Change::deleted, element) : Role::other;
        case Role::reformatting:
            note_change(element);
            return element.name == "pPrChange" ? Role::skipped : role;  // It holds the former settings.
        case Role::annotation:
            if (element["type"] == "Word.Insertion") return begin_change(Change::inserted, element);
            if (element["type"] == "Word.Deletion") return begin_change(Change::deleted, element);
            break;
        case Role::definitions:
            if (!is_office(element)) return Role::other;
            definitions_depth_ = depth();
            break;
        case Role::hidden_run: run_is_hidden_ = !is_off(element["val"]); break;
        case Role::field_mark:
            field_code_ += element.text("instr");
            end_field_code();
            if (element["fldCharType"] == "end" && !choice_.empty()) add(std::exchange(choice_, {}));
            break;
        case Role::choice: size_before_choice_ = prose_.size(); break;
        case Role::fallback: return prose_.size() > size_before_choice_ ? Role::skipped : role;
        case Role::slide:
            if (is_off(element["show"])) prose_.flag(flags::hidden);
            break;
        case Role::slide_template: in_template_ = true; break;
        case Role::placeholder:
            in_prompt_ = in_template_ && element["type"] != "ftr" && element["type"] != "hdr";
            break;
        case Role::properties: return is_office(element) && !element.is_in("custom") ? role : Role::other;
        case Role::flat_part: child_name_ = element.text("name"); break;
        case Role::base64:
            if (element.name == "binData") child_name_ = element.text("name");
            return is_office(element) ? role : Role::other;
        case Role::shape_cell:
            if (element["N"] == "Value" && element["U"] == "STR") prose_.line(element.text("V"));
            if (element["N"] == "Address") prose_.link(element.text("V"));
            break;
        case Role::relationship:
            if (element["TargetMode"] == "External") prose_.link(element.text("Target"));
            break;
        default: begin_setting(role, element);
    }
    return role;
}

/// Word's settings of paragraphs, runs and form fields.
void OfficeMarkup::begin_setting(Role role, const Element& element) {
    switch (role) {
        case Role::frame:
            in_drop_cap_ = element["dropCap"] == "drop" || element["dropCap"] == "margin";
            dropped_text_.clear();
            return;
        case Role::style: return prose_.styles().use_style(element.text("val"));
        case Role::list_level: list_level_ = number_in<unsigned>(element["val"]); return;
        case Role::list: return prose_.styles().use_list(element.text("val"), std::exchange(list_level_, 0));
        case Role::drop_down:
            chosen_entry_.reset();
            entries_ = 0;
            return;
        case Role::chosen_entry:  // A result comes before the default.
            if (!chosen_entry_) chosen_entry_ = number_in<size_t>(element["val"]);
            return;
        case Role::entry:
            if (entries_++ == chosen_entry_.value_or(0)) choice_ = element.text("val");
            return prose_.postscript(element.text("val"));
        default: return;
    }
}

void OfficeMarkup::note_change(const Element& element) {
    prose_.flag(flags::revisions);
    prose_.postscript(element.text("author"));
}

Role OfficeMarkup::begin_change(Change change, const Element& element) {
    note_change(element);
    // What one person inserted and another deleted never stood beside the other deleted text.
    const bool is_both = change_ != Change::none && change_ != change;
    if (is_both) prose_.add(" ", Change::deleted);
    change_ = is_both ? Change::deleted : change;
    return is_both ? Role::withdrawn_insertion : Role::other;
}

void OfficeMarkup::text(std::string_view text) {
    if (open_.empty()) return;
    Open& open = open_.back();
    switch (open.role) {
        case Role::run_text:
            if (run_is_hidden_) prose_.flag(flags::hidden);
            choice_.clear();
            return add(text);
        case Role::field_code: field_code_ += text; return;
        case Role::base64: return prose_.add_base64(text);
        case Role::value:
        case Role::page_header:
        case Role::property: gathered_ += text; return;
        default: break;
    }
    if (!open.has_text && trim(text).empty()) return;
    open.has_text = true;
    if (!std::exchange(open.has_paragraph, true)) prose_.open_paragraph();
    add(text);
}

void OfficeMarkup::add(std::string_view text) {
    if (in_drop_cap_ && change_ != Change::deleted) dropped_text_ += text;
    if (!in_prompt_) prose_.add(text, change_);
}

void OfficeMarkup::end(std::string_view name) {
    const Open open = open_.back();
    open_.pop_back();
    if (depth() == definitions_depth_) definitions_depth_ = 0;
    if (open.role == Role::paragraph && std::exchange(in_drop_cap_, false) &&
        is_dropped_letter(dropped_text_)) {
        follows_drop_cap_ = true;
    } else if (open.has_paragraph) {
        prose_.close_paragraph();
    }
    change_ = open.outer_change;
    switch (open.role) {
        case Role::cell: return prose_.end_cell();
        case Role::row: return prose_.end_row();
        case Role::withdrawn_insertion: return prose_.add(" ", Change::deleted);
        case Role::shape: in_prompt_ = false; return;
        case Role::slide_template: in_template_ = false; return;
        case Role::value: return prose_.line(tidy_number(std::exchange(gathered_, {})));
        case Role::page_header: return prose_.line(without_header_codes(std::exchange(gathered_, {})));
        case Role::property: return prose_.property(name, std::exchange(gathered_, {}));
        case Role::base64: return prose_.give_base64(child_name_.substr(child_name_.rfind('/') + 1));
        default: return;
    }
}

/// Most field codes are commands, such as PAGE. Those with a quotation or an address hold someone's words.
void OfficeMarkup::end_field_code() {
    prose_.line(field_code_.find_first_of("\"@/") != std::string::npos ? field_code_
                                                                       : button_text(field_code_));
    field_code_.clear();
}

}  // namespace windrow::formats
