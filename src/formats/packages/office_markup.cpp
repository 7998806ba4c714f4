#include "formats/packages/office_markup.h"

#include <array>
#include <unordered_map>

#include "base/ascii.h"
#include "formats/common/header_codes.h"
#include "formats/common/numbers.h"

namespace windrow {

enum class OfficeMarkup::Role : uint8_t {
    other,
    skipped,
    paragraph,
    run,
    run_text,
    tab,
    line_break,
    hyphen,
    cell,
    row,
    insertion,
    deletion,
    withdrawn_insertion,
    reformatting,
    annotation,
    hidden_run,
    field_code,
    field_mark,
    choice,
    fallback,
    slide,
    slide_template,
    shape,
    placeholder,
    value,
    page_header,
    properties,
    property,
    flat_part,
    base64,
    shape_cell,
    relationship,
};

namespace {

using Role = OfficeMarkup::Role;
using Change = Prose::Change;

struct Rule {
    Role role = Role::other;
    /// Those that hold text.
    std::array<std::string_view, 4> attributes = {};
};

const Rule& rule_for(std::string_view name) {
    static const auto rules = [] {
        using enum OfficeMarkup::Role;
        std::unordered_map<std::string_view, Rule> table;
        const auto add = [&](std::initializer_list<std::string_view> names, const Rule& rule) {
            for (const std::string_view element : names) table[element] = rule;
        };
        add({"p", "si", "is", "text", "rt"}, {paragraph});
        add({"r"}, {run});
        add({"t", "delText"}, {run_text});
        add({"tab", "ptab"}, {tab});
        add({"br", "cr"}, {line_break});
        add({"noBreakHyphen"}, {hyphen});
        add({"tc"}, {cell});
        add({"tr"}, {row});
        add({"ins", "moveTo"}, {insertion});
        add({"del", "moveFrom"}, {deletion});
        add({"rPrChange", "pPrChange", "revisions"}, {reformatting});
        add({"annotation"}, {annotation});
        add({"vanish"}, {hidden_run});
        add({"instrText", "delInstrText"}, {field_code});
        add({"fldChar"}, {field_mark});
        add({"Choice"}, {choice});
        add({"Fallback"}, {fallback});
        add({"sld"}, {slide});
        add({"sldMaster", "sldLayout", "notesMaster", "handoutMaster"}, {slide_template});
        add({"sp"}, {shape});
        add({"ph"}, {placeholder});
        add({"v"}, {value});
        add({"oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter"},
            {page_header});
        add({"coreProperties", "Properties", "DocumentProperties"}, {properties});
        add({"part"}, {flat_part});
        add({"binData", "binaryData"}, {base64});
        add({"Cell"}, {shape_cell});
        add({"Relationship"}, {relationship});
        // Geometry, formulas, phonetic guides and schemas.
        add({"posOffset",
             "align",
             "pctWidth",
             "pctHeight",
             "pctPosHOffset",
             "pctPosVOffset",
             "from",
             "to",
             "tabs",
             "tabLst",
             "f",
             "formula",
             "sqref",
             "formatCode",
             "ClientData",
             "tableStyleId",
             "timing",
             "fldData",
             "rPh",
             "contentTypeSchema",
             "FormTemplates",
             "StyleSheets",
             "DocumentSettings",
             "styles",
             "OLEObject",
             "Icon",
             "PreviewPicture"},
            {skipped});
        add({"docPr", "cNvPr"}, {other, {"title", "descr"}});
        add({"shape"}, {other, {"alt"}});
        add({"textpath"}, {other, {"string"}});
        add({"comment"}, {other, {"author"}});
        add({"cmAuthor", "author", "section", "sheet", "sheetName", "cacheField"}, {other, {"name"}});
        add({"person"}, {other, {"displayName", "userId"}});
        add({"hlink"}, {other, {"dest"}});
        add({"listEntry", "docVar"}, {other, {"val"}});
        add({"listItem"}, {other, {"displayText"}});
        add({"s"}, {other, {"v"}});
        add({"dataValidation"}, {other, {"promptTitle", "prompt", "errorTitle", "error"}});
        add({"definedName"}, {skipped, {"comment"}});
        add({"dbPr"}, {other, {"command"}});
        add({"Page"}, {other, {"Name"}});
        add({"fldSimple"}, {field_mark});
        return table;
    }();
    static const Rule none;
    const auto found = rules.find(name);
    return found != rules.end() ? found->second : none;
}

/// Custom XML may use any name for its own ends.
bool is_office(const Element& element) {
    return element.is_in("openxmlformats.org") || element.is_in("microsoft") || element.is_in("/ooxml/");
}

bool is_off(std::string_view value) {
    return value == "0" || value == "false" || value == "off";
}

}  // namespace

void OfficeMarkup::start(const Element& element) {
    // What lies within a property is statistics, such as the list of fonts.
    if (!open_.empty() && open_.back().role == Role::property) return skip_element();
    const Rule& rule = rule_for(element.name);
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
        case Role::paragraph: prose_.open_paragraph(); break;
        case Role::run: run_is_hidden_ = false; break;
        case Role::tab: add("\t"); break;
        case Role::line_break: add("\n"); break;
        case Role::hyphen: add("-"); break;
        case Role::insertion: return element.is_in("word") ? begin_change(Change::inserted) : Role::other;
        case Role::deletion: return element.is_in("word") ? begin_change(Change::deleted) : Role::other;
        case Role::reformatting: prose_.flag(flags::revisions); break;
        case Role::annotation:
            if (element["type"] == "Word.Insertion") return begin_change(Change::inserted);
            if (element["type"] == "Word.Deletion") return begin_change(Change::deleted);
            break;
        case Role::hidden_run: run_is_hidden_ = !is_off(element["val"]); break;
        case Role::field_mark:
            field_code_ += element.text("instr");
            end_field_code();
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
        default: break;
    }
    return role;
}

Role OfficeMarkup::begin_change(Change change) {
    prose_.flag(flags::revisions);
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
    if (!in_prompt_) prose_.add(text, change_);
}

void OfficeMarkup::end(std::string_view name) {
    const Open open = open_.back();
    open_.pop_back();
    if (open.has_paragraph) prose_.close_paragraph();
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
    if (field_code_.find_first_of("\"@/") != std::string::npos) prose_.line(field_code_);
    field_code_.clear();
}

}  // namespace windrow
