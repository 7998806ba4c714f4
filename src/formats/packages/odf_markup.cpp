// Reads any XML part of OpenDocument or OpenOffice 1, or all of them in one.
#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/packages/formats.h"
#include "formats/packages/formulas.h"
#include "formats/packages/odf_rules.h"
#include "formats/packages/odf_sheet.h"
#include "formats/packages/styles.h"
#include "formats/sdk/field_code.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/odf_property.h"

namespace windrow::formats {
namespace {

using Role = OdfRole;

bool is_prompt(std::string_view frame_class) {
    return !frame_class.empty() && frame_class != "header" && frame_class != "footer" &&
           frame_class != "date-time";
}

/// Other references lead to the package's own parts.
bool leads_outside(std::string_view reference) {
    return reference.starts_with("../") || reference.starts_with('/') ||
           reference.find(':') != std::string_view::npos;
}

/// A cell's value as someone would type it. Empty for text.
std::string typed_value(const Element& cell) {
    const std::string_view type = cell["value-type"];
    if (type == "percentage") return format_number(number_in<double>(cell["value"]) * 100) + '%';
    if (type == "date") return std::string(cell["date-value"].substr(0, cell["date-value"].find('T')));
    return type == "string" ? cell.text("string-value") : tidy_number(cell["value"]);
}

class OpenDocumentReader : public XmlReader {
  public:
    /// An embedded document has styles of its own, which `scope` tells from those of the same name.
    OpenDocumentReader(Prose& prose, std::string scope)
        : prose_(prose), sheets_(prose), definitions_(prose.styles(), std::move(scope)) {}

  private:
    /// Where an element's text goes.
    enum class Target : uint8_t { prose, sheet_cell, deletion, reading, math_token };

    struct Open {
        Role role = Role::other;
        Target target = Target::prose;
        RunState state = {};
        bool is_in_paragraph = false;
        /// White space between its tokens only lays out the XML.
        bool is_in_equation = false;
        /// Of a cell.
        uint32_t columns = 1;
    };

    void start(const Element& element) override {
        if (in_styles_ || in_automatic_styles_) definitions_.take(element);
        const Role outer = open_.back().role;
        open_.push_back(open_.back());
        open_.back().role = Role::other;
        // Automatic styles have no text, but may have a picture.
        if (in_styles_ ||
            (in_automatic_styles_ && element.name != "binary-data" && !element.name.ends_with("image")))
            return;
        const OdfRule& rule = odf_rule_for(element.name);
        if (rule.role != Role::math_token) follows_letter_ = false;
        if (element["display"] == "none") open_.back().state.is_hidden = true;
        const bool is_property = outer == Role::properties || outer == Role::property;
        const Role role = is_property ? Role::property : begin(rule.role, outer, element);
        open_.back().role = role;
        if (role != Role::skipped) return write_attributes(rule, element);
        open_.pop_back();
        skip_element();
    }

    void write_attributes(const OdfRule& rule, const Element& element) {
        for (const std::string_view attribute : rule.attributes) {
            if (attribute.empty()) break;
            const std::string text = element.text(attribute);
            rule.role == Role::data_source ? prose_.postscript(text) : prose_.line(text, open_.back().state);
        }
        if (rule.role == Role::link || leads_outside(element["href"])) prose_.link(element.text("href"));
    }

    /// Takes the element that is last in `open_`, and returns the role that it turns out to have.
    Role begin(Role role, Role outer, const Element& element) {
        Open& open = open_.back();
        switch (role) {
            case Role::label: return element.is_in("text") ? Role::other : begin_aside();
            case Role::aside: return begin_aside();
            case Role::equation: open.is_in_equation = true; return begin_aside();
            case Role::frame:
                return in_master_page_ && is_prompt(element["class"]) ? Role::skipped : begin_aside();
            case Role::paragraph:
                if (open.target == Target::prose) prose_.open_paragraph();
                open.is_in_paragraph = true;
                [[fallthrough]];
            case Role::span:
            case Role::list:
            case Role::page: use_styles(role, element); break;
            case Role::reading: open.target = Target::reading; break;
            case Role::math_token: open.target = Target::math_token; break;
            case Role::space: add(" "); break;
            case Role::tab: add("\t"); break;
            case Role::line_break: add("\n"); break;
            case Role::document:
                if (depth() > 1) definitions_.enter_embedded_document();
                is_old_spreadsheet_ = element["class"] == "spreadsheet";
                break;
            case Role::styles: in_styles_ = true; break;
            case Role::automatic_styles: in_automatic_styles_ = true; break;
            case Role::field_setting: note_field_setting(element); break;
            case Role::validation: write_allowed_values(element.text("condition")); break;
            case Role::named:
                if (!element["name"].starts_with("_xl")) prose_.line(element.text("name"));
                write_formula_strings(element.text("expression"), prose_);
                break;
            case Role::master_page: in_master_page_ = true; break;
            case Role::page_field: return in_master_page_ ? Role::skipped : role;
            case Role::hidden_text:
                prose_.flag(flags::hidden);
                prose_.line(element.text("string-value"), {.is_hidden = element["is-hidden"] != "false"});
                break;
            case Role::hidden_paragraph:
                prose_.flag(flags::hidden);
                if (element.is_set("is-hidden")) hide_paragraph();
                break;
            case Role::properties:
                if (element.is_in("text")) return Role::other;
                return depth() == 2 ? role : Role::skipped;  // Else they are an embedded object's.
            case Role::table:
            case Role::column:
            case Role::row:
            case Role::cell: return begin_in_table(role, outer, element);
            case Role::other:
                if (element.is_set("is-hidden")) open.state.is_hidden = true;
                // A shape may lie in a cell or a sentence.
                if (open.target != Target::prose && element.is_in("drawing")) return begin_aside();
                if (element.name == "date" && element.is_in("/dc/") &&
                    (open.is_in_paragraph || outer == Role::change_info))
                    return Role::skipped;
                break;
            default: begin_in_change(role, element);
        }
        return role;
    }

    Role begin_aside() {
        Open& open = open_.back();
        if (open.target == Target::deletion) open.state.change = Change::deleted;
        open.target = Target::prose;
        open.is_in_paragraph = true;
        prose_.open_paragraph();
        return Role::aside;
    }

    void hide_paragraph() {
        for (auto open = open_.rbegin(); open != open_.rend() && open->is_in_paragraph; ++open) {
            open->state.is_hidden = true;
            if (open->role == Role::paragraph) return;
        }
    }

    /// Changes are listed before the text, which refers to them. Only the list holds deleted text.
    void begin_in_change(Role role, const Element& element) {
        switch (role) {
            case Role::change_info:
                prose_.flag(flags::revisions);
                open_.back().target = Target::prose;
                return;
            case Role::changed_region: region_ = element["id"]; return;
            case Role::insertion: insertions_.insert(region_); return;
            case Role::deletion:
                if (!region_.empty()) open_.back().target = Target::deletion;
                return;
            case Role::former_cell:
                open_.back().state.change = Change::deleted;
                return prose_.line(typed_value(element), open_.back().state);
            case Role::change_start:
                if (insertions_.contains(element.text("change-id"))) ++open_insertions_;
                return;
            case Role::change_end:
                if (insertions_.erase(element.text("change-id")) > 0 && open_insertions_ > 0)
                    --open_insertions_;
                return;
            case Role::change_point:
                if (open_.back().target != Target::prose || !open_.back().is_in_paragraph) return;
                if (const auto deleted = deletions_.extract(element.text("change-id"))) {
                    // The end of its last paragraph was not deleted.
                    std::string_view text = deleted.mapped();
                    if (text.ends_with('\n')) text.remove_suffix(1);
                    prose_.add(text, {Change::deleted});
                }
                return;
            default: return;
        }
    }

    /// Those whose place in the text is unknown, or between paragraphs.
    void write_remaining_deletions() {
        for (const auto& [region, text] : std::exchange(deletions_, {})) prose_.line(text, {Change::deleted});
    }

    Role begin_in_table(Role role, Role outer, const Element& element) {
        Open& open = open_.back();
        if (role == Role::table) {
            const bool is_sheet = outer == Role::spreadsheet || (is_old_spreadsheet_ && depth() == 3);
            if (!is_sheet || sheet_depth_ != 0) {
                ++open_tables_;
                return role;
            }
            sheets_.begin(element, prose_.styles().hides(definitions_.style_of(element)).value_or(false));
            sheet_depth_ = depth();
            return Role::sheet;
        }
        const bool is_in_sheet = sheet_depth_ != 0 && open_tables_ == 0;
        if (role == Role::column && is_in_sheet) sheets_.add_column(element);
        if (role == Role::row && is_in_sheet) {
            sheets_.begin_row(element);
            return Role::sheet_row;
        }
        if (role == Role::row) {
            if (element["visibility"] == "collapse") open.state.is_hidden = true;
            prose_.begin_row();
        }
        if (role != Role::cell) return role;
        open.columns = static_cast<uint32_t>(repeats_of(element, "number-columns-repeated"));
        if (!element["formula"].empty()) write_formula_strings(element.text("formula"), prose_);
        if (outer != Role::sheet_row) {
            table_cell_ = {typed_value(element)};
            return role;
        }
        sheet_cell_.typed = typed_value(element);
        open.target = Target::sheet_cell;
        return Role::sheet_cell;
    }

    void end_sheet_cell(uint32_t columns) {
        if (sheet_cell_.needs_typed()) sheet_cell_.shown += sheet_cell_.typed;
        sheets_.add_cell(sheet_cell_.shown, columns);
        sheet_cell_.shown.clear();
    }

    void end_table_cell(const Open& cell) {
        if (table_cell_.needs_typed()) prose_.line(table_cell_.typed, cell.state);
        table_cell_ = {};
        prose_.end_cell(cell.columns);
    }

    void use_styles(Role role, const Element& element) {
        StyleSheet& sheet = prose_.styles();
        std::string style = definitions_.style_of(element);
        if (role == Role::list) {
            // An inner list goes on with the style of the outer.
            if (lists_ == 0 || !style.empty()) list_style_ = std::move(style);
            return sheet.use_list(list_style_, ++lists_);
        }
        if (element.name == "h")
            sheet.use_list(OpenDocumentDefinitions::outline, number_in<unsigned>(element["outline-level"]));
        if (style.empty()) return;
        sheet.use_style(style);
        const std::optional<bool> is_hidden = sheet.hides(style);
        // Only a span can show again within hidden text.
        if (is_hidden && (*is_hidden || role == Role::span)) open_.back().state.is_hidden = *is_hidden;
    }

    /// This is how LibreOffice keeps Word's drop-downs, and fields that it does not know.
    void note_field_setting(const Element& element) {
        if (element["name"] == "Dropdown_ListEntry") entries_.push_back(element.text("value"));
        if (element["name"] == "Dropdown_Selected") chosen_entry_ = number_in<size_t>(element["value"]);
        if (element["name"] != "vnd.oasis.opendocument.field.code") return;
        const FieldWords words = words_of_field(element.text("value"));
        add(words.shown);
        prose_.line(words.aside, open_.back().state);
    }

    void end_field() {
        if (const size_t chosen = std::exchange(chosen_entry_, 0); chosen < entries_.size())
            add(entries_[chosen]);
        for (const std::string& entry : std::exchange(entries_, {})) prose_.postscript(entry);
    }

    void write_allowed_values(std::string_view condition) {
        constexpr std::string_view function = "is-in-list(";
        const size_t found = condition.find(function);
        if (found == std::string_view::npos || !condition.ends_with(')'))
            return write_formula_strings(condition, prose_);
        condition.remove_prefix(found + function.size());
        condition.remove_suffix(1);
        if (!condition.starts_with('[')) prose_.line(condition);  // Else they are in cells.
    }

    /// MathML's tokens are words of their own. But converters often make each letter of a word a token.
    void end_math_token(std::string_view name) {
        const std::string token = std::exchange(gathered_, {});
        if (!open_.back().is_in_paragraph) return prose_.line(token);
        size_t first_size = 0;
        if (!token.empty()) next_character(token, first_size);
        const bool is_one_letter = name == "mi" && first_size == token.size();
        if (!std::exchange(follows_letter_, is_one_letter) || !is_one_letter) prose_.add_separator(" ");
        add(token);
    }

    void add(std::string_view text) {
        const Open& open = open_.back();
        if (!open.is_in_paragraph) return;
        switch (open.target) {
            case Target::sheet_cell: sheet_cell_.shown += text; return;
            case Target::deletion: deletions_[region_] += text; return;
            case Target::reading:
            case Target::math_token: gathered_ += text; return;
            case Target::prose: break;
        }
        RunState state = open.state;
        if (open_insertions_ > 0 && state.change == Change::none) state.change = Change::inserted;
        prose_.add(text, state);
        if (!table_cell_.typed.empty() && table_cell_.shown.size() <= table_cell_.typed.size())
            table_cell_.shown += text;
    }

    void text(std::string_view text) override {
        if (in_styles_) return;
        if (open_.back().role == Role::base64) return prose_.add_base64(text);
        if (open_.back().role == Role::property) {
            gathered_ += text;
        } else if (!open_.back().is_in_equation || open_.back().role == Role::math_token ||
                   !trim(text).empty()) {
            add(text);
        }
    }

    void end(std::string_view name) override {
        const Open open = open_.back();
        if (open.role == Role::paragraph && open.target != Target::prose) add("\n");
        open_.pop_back();
        if (open.role != Role::math_token) follows_letter_ = false;
        switch (open.role) {
            case Role::paragraph: return open.target == Target::prose ? prose_.close_paragraph() : void();
            case Role::aside: return prose_.close_paragraph();
            case Role::reading: return end_reading(open.state);
            case Role::math_token: return end_math_token(name);
            case Role::document:
                if (depth() > 1) definitions_.leave_embedded_document();
                break;
            case Role::changed_region: return region_.clear();
            case Role::list: --lists_; return;
            case Role::styles: in_styles_ = false; return;
            case Role::automatic_styles: in_automatic_styles_ = false; return;
            case Role::field: return end_field();
            case Role::table: --open_tables_; return;
            case Role::sheet: sheet_depth_ = 0; return prose_.end_sheet();
            case Role::cell: return end_table_cell(open);
            case Role::sheet_cell: return end_sheet_cell(open.columns);
            case Role::row: return prose_.end_row();
            case Role::sheet_row: return sheets_.end_row();
            case Role::master_page: in_master_page_ = false; return;
            case Role::property:
                return prose_.property(from_odf_property(name), std::exchange(gathered_, {}));
            case Role::base64: return prose_.give_base64({});
            default: break;
        }
        if (depth() == 1) write_remaining_deletions();
    }

    void end_reading(RunState state) {
        const std::string reading = std::exchange(gathered_, {});
        open_.back().target == Target::prose ? prose_.add_reading(reading, state)
                                             : prose_.line(reading, state);
    }

    void unparsed(std::string_view text) override {
        write_remaining_deletions();
        if (open_.back().target == Target::sheet_cell) prose_.add(std::exchange(sheet_cell_.shown, {}));
        prose_.add(std::exchange(gathered_, {}));
        prose_.add_markup(text);
    }

    /// A cell shows a number in its format, such as 1,234.50; the number as typed follows if that differs.
    struct Cell {
        std::string typed;
        std::string shown = {};

        bool needs_typed() const { return !typed.empty() && trim(shown) != trim(typed); }
    };

    Prose& prose_;
    /// The first stands for the document.
    std::vector<Open> open_ = std::vector<Open>(1);
    bool in_master_page_ = false;
    /// The text of the open property, reading or token of MathML.
    std::string gathered_;
    bool follows_letter_ = false;

    OdfSheets sheets_;
    /// OpenOffice 1 has no element around its sheets.
    bool is_old_spreadsheet_ = false;
    /// That of the open sheet; else 0.
    size_t sheet_depth_ = 0;
    /// Those that are no sheets.
    size_t open_tables_ = 0;
    Cell sheet_cell_;
    /// Only the start of what it shows is kept.
    Cell table_cell_;

    /// The id of the open entry in the list of changes.
    std::string region_;
    std::map<std::string, std::string> deletions_;
    std::set<std::string> insertions_;
    size_t open_insertions_ = 0;

    OpenDocumentDefinitions definitions_;
    bool in_styles_ = false;
    bool in_automatic_styles_ = false;
    unsigned lists_ = 0;
    std::string list_style_;
    /// Of the open drop-down.
    std::vector<std::string> entries_;
    size_t chosen_entry_ = 0;
};

}  // namespace

void read_opendocument_part(Package& package, Part& part) {
    package.read_xml(part, OpenDocumentReader(package.prose, part.key.substr(0, part.key.rfind('/') + 1)));
}

void parse_flat_opendocument(const Input& input, Sink& sink) {
    Prose prose(sink);
    read_flat_document(input, OpenDocumentReader(prose, {}), prose);
}

}  // namespace windrow::formats
