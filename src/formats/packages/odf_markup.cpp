// Reads any XML part of OpenDocument or OpenOffice 1, or all of them in one.
#include <unordered_map>

#include "formats/packages/formats.h"
#include "formats/packages/styles.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

enum class Role : uint8_t {
    other,
    paragraph,
    label,  ///< A paragraph, unless it is the text field of the same name.
    space,
    tab,
    line_break,
    table,
    row,
    cell,
    link,
    change,
    frame,
    master_page,
    page_field,
    hideable,
    hidden_text,
    control,
    span,
    list,
    styles,
    automatic_styles,
    field,
    field_setting,
    validation,
    named,
    message,
    properties,
    property,
    base64,
    skipped,
};

Role role_of(std::string_view name) {
    static const auto roles = [] {
        using enum Role;
        std::unordered_map<std::string_view, Role> table_of_roles;
        const auto add = [&](Role role, std::initializer_list<std::string_view> names) {
            for (const std::string_view key : names) table_of_roles[key] = role;
        };
        add(paragraph,
            {"p", "h", "note", "footnote", "endnote", "annotation", "ruby-text", "source-code", "math"});
        add(label, {"title", "desc", "creator"});
        add(space, {"s", "mi", "mn", "mo", "mtext"});
        add(page_field, {"page-number", "page-count", "sheet-name"});
        add(tab, {"tab", "tab-stop"});
        add(line_break, {"line-break"});
        add(table, {"table"});
        add(row, {"table-row"});
        add(cell, {"table-cell", "covered-table-cell", "change-track-table-cell"});
        add(link, {"a"});
        add(change, {"change-info"});
        add(frame, {"frame"});
        add(master_page, {"master-page"});
        add(hideable, {"table-column", "section", "table-properties", "text-properties",
                       "drawing-page-properties", "properties"});
        add(hidden_text, {"hidden-text", "hidden-paragraph"});
        add(control, {"text", "textarea", "formatted-text", "combobox", "button", "checkbox", "radio",
                      "fixed-text", "option", "item"});
        add(span, {"span"});
        add(list, {"list", "ordered-list"});
        add(styles, {"styles"});
        add(automatic_styles, {"automatic-styles"});
        add(field, {"fieldmark", "fieldmark-start"});
        add(field_setting, {"param"});
        add(validation, {"content-validation"});
        add(named, {"named-range", "named-expression"});
        add(message, {"help-message", "error-message"});
        add(properties, {"meta"});
        add(base64, {"binary-data"});
        add(skipped, {"note-citation", "settings"});
        return table_of_roles;
    }();
    const auto found = roles.find(name);
    return found != roles.end() ? found->second : Role::other;
}

class OpenDocumentReader : public XmlReader {
  public:
    explicit OpenDocumentReader(Prose& prose) : prose_(prose), definitions_(prose.styles()) {}

  private:
    void start(const Element& element) override {
        if (in_styles_ || in_automatic_styles_) definitions_.take(element);
        if (in_styles_) return open_.push_back(Role::other);
        const bool is_property =
            !open_.empty() && (open_.back() == Role::properties || open_.back() == Role::property);
        const Role role = is_property ? Role::property : begin(role_of(element.name), element);
        if (role == Role::skipped) return skip_element();
        if (role == Role::paragraph) {
            prose_.open_paragraph();
            ++paragraphs_;
        }
        open_.push_back(role);
    }

    /// Returns the role that the element turns out to have.
    Role begin(Role role, const Element& element) {
        switch (role) {
            case Role::label: return element.is_in("text") ? Role::other : Role::paragraph;
            case Role::paragraph:
            case Role::span:
            case Role::list: use_styles(role, element); break;
            case Role::styles: in_styles_ = true; break;
            case Role::automatic_styles: in_automatic_styles_ = true; break;
            case Role::field_setting: note_field_setting(element); break;
            case Role::validation: write_allowed_values(element.text("condition")); break;
            case Role::named:
                if (!element["name"].starts_with("_xl")) prose_.line(element.text("name"));
                break;
            case Role::message: prose_.line(element.text("title")); break;
            case Role::space: add(" "); break;
            case Role::tab: add("\t"); break;
            case Role::line_break: add("\n"); break;
            case Role::table:
                if (in_spreadsheet_) prose_.line(element.text("name"));
                break;
            case Role::row:
            case Role::hideable: note_hiding(element); break;
            case Role::cell: begin_cell(element); break;
            case Role::link: prose_.link(element.text("href")); break;
            case Role::change: prose_.flag(flags::revisions); break;
            case Role::frame:
                return in_master_page_ && is_prompt(element["class"]) ? Role::skipped : Role::paragraph;
            case Role::master_page: in_master_page_ = true; break;
            case Role::page_field: return in_master_page_ ? Role::skipped : role;
            case Role::hidden_text:
                prose_.flag(flags::hidden);
                prose_.line(element.text("string-value"));
                break;
            case Role::control:
                prose_.line(element.text("label"));
                prose_.line(element.text("current-value"));
                break;
            case Role::properties:
                if (element.is_in("text")) return Role::other;
                return depth() == 2 ? role : Role::skipped;  // Else they are an embedded object's.
            default:
                if (element.name == "spreadsheet") in_spreadsheet_ = true;
                if (paragraphs_ > 0 && element.name == "date" && element.is_in("/dc/")) return Role::skipped;
        }
        return role;
    }

    static bool is_prompt(std::string_view frame_class) {
        return !frame_class.empty() && frame_class != "header" && frame_class != "footer";
    }

    void use_styles(Role role, const Element& element) {
        StyleSheet& sheet = prose_.styles();
        std::string style = element.text("style-name");
        if (role == Role::list) {
            // An inner list goes on with the style of the outer.
            if (lists_ == 0 || !style.empty()) list_style_ = std::move(style);
            return sheet.use_list(list_style_, ++lists_);
        }
        sheet.use_style(style);
        if (element.name == "h")
            sheet.use_list(OpenDocumentDefinitions::outline, number_in<unsigned>(element["outline-level"]));
    }

    /// This is how LibreOffice keeps Word's drop-downs.
    void note_field_setting(const Element& element) {
        if (element["name"] == "Dropdown_ListEntry") entries_.push_back(element.text("value"));
        if (element["name"] == "Dropdown_Selected") chosen_entry_ = number_in<size_t>(element["value"]);
    }

    void end_field() {
        if (const size_t chosen = std::exchange(chosen_entry_, 0); chosen < entries_.size())
            add(entries_[chosen]);
        for (const std::string& entry : std::exchange(entries_, {})) prose_.postscript(entry);
    }

    void write_allowed_values(std::string_view condition) {
        constexpr std::string_view function = "is-in-list(";
        const size_t found = condition.find(function);
        if (found == std::string_view::npos || !condition.ends_with(')')) return;
        condition.remove_prefix(found + function.size());
        condition.remove_suffix(1);
        if (!condition.starts_with('[')) prose_.line(condition);  // Else they are in cells.
    }

    void note_hiding(const Element& element) {
        const std::string_view display = element["display"];
        const std::string_view visibility = element["visibility"];
        if (display == "none" || display == "false" || (!visibility.empty() && visibility != "visible"))
            prose_.flag(flags::hidden);
    }

    void begin_cell(const Element& element) {
        const std::string_view type = element["value-type"];
        shown_.clear();
        if (type == "percentage") {
            typed_ = format_number(number_in<double>(element["value"]) * 100) + '%';
        } else if (type == "date") {
            typed_ = element["date-value"].substr(0, element["date-value"].find('T'));
        } else {
            typed_ = tidy_number(element["value"]);
        }
    }

    /// A cell shows a number in its format, such as 1,234.50; the number as typed follows if that differs.
    void end_cell() {
        if (typed_ != shown_) {
            prose_.end_cell();
            prose_.line(typed_);
        }
        typed_.clear();
        shown_.clear();
        prose_.end_cell();
    }

    void add(std::string_view text) {
        if (paragraphs_ == 0) return;
        prose_.add(text);
        if (shown_.size() <= typed_.size() && !typed_.empty()) shown_ += text;
    }

    void text(std::string_view text) override {
        if (open_.empty() || in_styles_) return;
        if (open_.back() == Role::base64) return prose_.add_base64(text);
        if (open_.back() == Role::property) {
            property_ += text;
        } else {
            add(text);
        }
    }

    void end(std::string_view name) override {
        const Role role = open_.back();
        open_.pop_back();
        switch (role) {
            case Role::paragraph: --paragraphs_; return prose_.close_paragraph();
            case Role::list: --lists_; return;
            case Role::styles: in_styles_ = false; return;
            case Role::automatic_styles: in_automatic_styles_ = false; return;
            case Role::field: return end_field();
            case Role::cell: return end_cell();
            case Role::row: return prose_.end_row();
            case Role::master_page: in_master_page_ = false; return;
            case Role::property: return prose_.property(name, std::exchange(property_, {}));
            case Role::base64: return prose_.give_base64({});
            default: return;
        }
    }

    void unparsed(std::string_view text) override { prose_.add_markup(text); }

    Prose& prose_;
    std::vector<Role> open_;
    size_t paragraphs_ = 0;
    bool in_master_page_ = false;
    bool in_spreadsheet_ = false;
    std::string property_;
    /// The open cell's number, and the start of its text.
    std::string typed_;
    std::string shown_;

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
    package.read_xml(part, OpenDocumentReader(package.prose));
}

void parse_flat_opendocument(const Input& input, Sink& sink) {
    Prose prose(sink);
    read_flat_document(input, OpenDocumentReader(prose), prose);
}

}  // namespace windrow::formats
