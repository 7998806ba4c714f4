#include "formats/packages/office_markup.h"

#include "base/ascii.h"
#include "formats/packages/formulas.h"
#include "formats/packages/power_query.h"
#include "formats/sdk/drop_cap.h"
#include "formats/sdk/equation_parts.h"
#include "formats/sdk/field_code.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

using Role = OfficeRole;

/// Custom XML may use any name for its own ends.
bool is_office(const Element& element) {
    return element.is_in("openxmlformats.org") || element.is_in("/ooxml/") ||
           (element.is_in("microsoft") && !element.is_in("/myXSD/"));  // InfoPath's forms are custom XML.
}

}  // namespace

void OfficeMarkup::start(const Element& element) {
    // What lies within a property is statistics, such as the list of fonts.
    const Open parent = open_.back();
    if (parent.role == Role::property) return skip_element();
    const OfficeRule& rule = rule_for(element.name);
    open_.push_back(
        {.state = parent.state, .is_in_reading = parent.is_in_reading, .is_set_off = parent.is_set_off});
    // In a flat file, the pictures of bullets lie among the definitions.
    if (definitions_depth_ != 0 && rule.role != Role::base64) return definitions_.take(element);
    const Role role = parent.role == Role::properties ? Role::property
                      : rule.role == Role::other      ? rule.role
                                                      : begin(rule.role, element);
    for (const std::string_view attribute : rule.attributes) {
        if (attribute.empty()) break;
        if (element[attribute].empty()) continue;
        line(element.name == "n" ? tidy_number(element[attribute]) : element.text(attribute));
    }
    open_.back().role = role;
    open_.back().has_paragraph = role == Role::paragraph;
    if (role != Role::skipped) return;
    open_.pop_back();
    skip_element();
}

Role OfficeMarkup::begin(Role role, const Element& element) {
    switch (role) {
        case Role::skipped: return is_office(element) ? role : Role::other;
        case Role::paragraph:
            if (!std::exchange(follows_drop_cap_, false)) prose_.open_paragraph();
            break;
        case Role::row: prose_.begin_row(); break;
        case Role::reading: open_.back().is_in_reading = true; break;
        case Role::equation_part: return begin_equation_part(element);
        case Role::formula: return is_office(element) ? role : Role::other;
        case Role::power_query: return element.is_in("DataMashup") ? role : Role::other;
        case Role::shape_settings: begin_shape_settings(element); break;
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
        case Role::field_mark:
            field_code_ += element.text("instr");
            end_field_code();
            if (element["fldCharType"] == "end" && !field_text_.empty()) add(std::exchange(field_text_, {}));
            break;
        case Role::choice:
            size_before_choice_ = prose_.size();
            ++open_choices_;
            break;
        case Role::fallback: return prose_.size() > size_before_choice_ ? Role::skipped : role;
        case Role::slide:
            open_.back().state.is_hidden = is_off(element["show"]);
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
        case Role::control_setting:
            if (element["name"] == "Caption" || element["name"] == "Value") line(element.text("value"));
            break;
        case Role::linked_source:  // Word 2003 names them in place, where a package has relationships.
            for (const std::string_view attribute : {"val", "src", "href", "link"}) {
                if (!element[attribute].starts_with("wordml:")) prose_.link(element.text(attribute));
            }
            break;
        case Role::relationship:
            if (element["TargetMode"] == "External") prose_.link(element.text("Target"));
            break;
        default: begin_setting(role, element);
    }
    return role;
}

/// Word's settings of paragraphs, runs, cells and form fields.
void OfficeMarkup::begin_setting(Role role, const Element& element) {
    switch (role) {
        case Role::frame:
            in_drop_cap_ = element["dropCap"] == "drop" || element["dropCap"] == "margin";
            dropped_text_.clear();
            return;
        case Role::hidden_run: return hide_owner(Role::run, !is_off(element["val"]));
        case Role::paragraph_style:
        case Role::run_style: {
            const std::string name = element.text("val");
            prose_.styles().use_style(name);
            return hide_owner(role == Role::run_style ? Role::run : Role::paragraph,
                              prose_.styles().hides(name));
        }
        case Role::cell_span:
            if (Open* cell = owner_of_setting(Role::cell))
                cell->columns = std::max<uint16_t>(number_in<uint16_t>(element["val"]), 1);
            return;
        case Role::cells_before:
            if (owner_of_setting(Role::row) != nullptr) prose_.end_cell(number_in<size_t>(element["val"]));
            return;
        case Role::list_level: list_level_ = number_in<unsigned>(element["val"]); return;
        case Role::list: return prose_.styles().use_list(element.text("val"), std::exchange(list_level_, 0));
        case Role::drop_down:
            chosen_entry_.reset();
            entries_ = 0;
            return;
        case Role::chosen_entry:  // A result comes before the default.
            if (!chosen_entry_) chosen_entry_ = number_in<size_t>(element["val"]);
            // That of a text field is words.
            if (!std::ranges::all_of(element["val"], is_digit) && element["val"] != "on" &&
                element["val"] != "true" && !is_off(element["val"]))
                prose_.postscript(element.text("val"));
            return;
        case Role::entry:
            if (entries_++ == chosen_entry_.value_or(0)) field_text_ = element.text("val");
            return prose_.postscript(element.text("val"));
        default: return;
    }
}

OfficeMarkup::Open* OfficeMarkup::owner_of_setting(Role role) {
    for (size_t up = 2; up <= 3 && up <= open_.size(); ++up) {
        if (Open& open = open_[open_.size() - up]; open.role == role) return &open;
    }
    return nullptr;
}

void OfficeMarkup::hide_owner(Role role, std::optional<bool> is_hidden) {
    if (Open* owner = owner_of_setting(role); owner != nullptr && is_hidden)
        owner->state.is_hidden = *is_hidden;
}

void OfficeMarkup::begin_shape_settings(const Element& element) {
    // Excel hides the drawing of a form control, and shows the control.
    if (!element.is_set("hidden") || (open_choices_ > 0 && element.is_in("spreadsheetDrawing"))) return;
    // In Word they are a child of the shape; elsewhere a grandchild.
    const size_t levels = std::min<size_t>(element.is_in("word") ? 2 : 3, open_.size() - 1);
    for (Open& open : std::span(open_).last(levels)) open.state.is_hidden = true;
}

Role OfficeMarkup::begin_equation_part(const Element& element) {
    if (!element.is_in("/math"))
        return element.name == "f" && is_office(element) ? Role::formula : Role::other;
    Open& open = open_.back();
    const EquationPart& part = equation_part(element.name);
    if (element.name != equation_operand) open.is_set_off = part.is_set_off;
    if (!open.is_set_off || in_prompt_) return Role::other;
    prose_.add_separator(part.opening, open.state);
    return Role::equation_part;
}

void OfficeMarkup::note_change(const Element& element) {
    prose_.flag(flags::revisions);
    prose_.postscript(element.text("author"));
}

Role OfficeMarkup::begin_change(Change change, const Element& element) {
    note_change(element);
    // What one person inserted and another deleted never stood beside the other deleted text.
    Change& in_force = open_.back().state.change;
    const bool is_both = in_force != Change::none && in_force != change;
    if (is_both) prose_.add(" ", {Change::deleted});
    in_force = is_both ? Change::deleted : change;
    return is_both ? Role::withdrawn_insertion : Role::other;
}

void OfficeMarkup::text(std::string_view text) {
    Open& open = open_.back();
    switch (open.role) {
        case Role::run_text: field_text_.clear(); return add(text);
        case Role::field_code: field_code_ += text; return;
        case Role::base64: return prose_.add_base64(text);
        case Role::value:
        case Role::formula:
        case Role::power_query:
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
    const Open& open = open_.back();
    if (open.is_in_reading) return void(reading_ += text);
    if (in_drop_cap_ && open.state.change != Change::deleted) dropped_text_ += text;
    if (!in_prompt_) prose_.add(text, open.state);
}

void OfficeMarkup::end(std::string_view name) {
    const Open open = open_.back();
    if (name == "fldSimple" && !field_text_.empty()) add(std::exchange(field_text_, {}));
    open_.pop_back();
    if (depth() == definitions_depth_) definitions_depth_ = 0;
    if (open.role == Role::paragraph && std::exchange(in_drop_cap_, false) &&
        is_dropped_letter(dropped_text_)) {
        follows_drop_cap_ = true;
    } else if (open.has_paragraph) {
        prose_.close_paragraph();
    }
    switch (open.role) {
        case Role::cell: return prose_.end_cell(open.columns);
        case Role::row: return prose_.end_row();
        case Role::withdrawn_insertion: return prose_.add(" ", {Change::deleted});
        case Role::reading: return prose_.add_reading(std::exchange(reading_, {}), open.state);
        case Role::equation_part: return prose_.add_separator(" ", open.state);
        case Role::choice: --open_choices_; return;
        case Role::formula: return write_formula_strings(std::exchange(gathered_, {}), prose_);
        case Role::power_query: return write_power_queries(std::exchange(gathered_, {}), prose_);
        case Role::shape: in_prompt_ = false; return;
        case Role::slide_template: in_template_ = false; return;
        case Role::value: return line(tidy_number(std::exchange(gathered_, {})));
        case Role::page_header: return prose_.line(without_header_codes(std::exchange(gathered_, {})));
        case Role::property: return prose_.property(name, std::exchange(gathered_, {}));
        case Role::base64: return prose_.give_base64(child_name_.substr(child_name_.rfind('/') + 1));
        default: return;
    }
}

void OfficeMarkup::end_field_code() {
    if (field_code_.empty()) return;
    FieldWords words = words_of_field(std::exchange(field_code_, {}));
    if (words.shown.empty()) return line(words.aside);
    prose_.add_reading(words.aside, open_.back().state);
    field_text_ = std::move(words.shown);
}

}  // namespace windrow::formats
