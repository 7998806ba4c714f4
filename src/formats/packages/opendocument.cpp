#include <unordered_map>

#include "base/ascii.h"
#include "base/file.h"
#include "formats/common/numbers.h"
#include "formats/packages/formats.h"
#include "model/parse_settings.h"

namespace windrow {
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
        add(properties, {"meta"});
        add(base64, {"binary-data"});
        add(skipped, {"note-citation", "settings", "styles"});
        return table_of_roles;
    }();
    const auto found = roles.find(name);
    return found != roles.end() ? found->second : Role::other;
}

/// Reads any XML part of OpenDocument or OpenOffice 1, or all of them in one.
class OpenDocumentReader : public XmlReader {
  public:
    explicit OpenDocumentReader(Prose& prose) : prose_(prose) {}

  private:
    void start(const Element& element) override {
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
        if (open_.empty()) return;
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
};

bool is_furniture(const Part& part) {
    const std::string_view key = part.key;
    const std::string_view file = base_name(key);
    return key == "mimetype" || key.starts_with("meta-inf/") || key.starts_with("thumbnails/") ||
           key.find("objectreplacements/") != std::string_view::npos ||
           key.find("configurations2/") != std::string_view::npos || file == "settings.xml" ||
           file == "meta.xml" || file == "manifest.rdf" || file == "layout-cache" ||
           file == "script-lc.xml" || file == "script-lb.xml" || file.starts_with("tablepreview") ||
           is_font(part);
}

/// Gives each encrypted part its cipher, and returns whether there is any.
bool read_manifest(Package& package) {
    Part* manifest = package.find("META-INF/manifest.xml");
    if (manifest == nullptr) return false;
    bool is_encrypted = false;
    Part* part = nullptr;
    OdfCipher cipher;
    package.read_elements(*manifest, [&](const Element& element) {
        if (element.name == "file-entry") {
            part = package.find(element.text("full-path"));
            cipher = {};
            return cipher.describe(element);
        }
        if (element.name == "encryption-data") is_encrypted = true;
        if (part == nullptr || part == manifest || !is_encrypted) return;
        cipher.describe(element);
        part->cipher = cipher;
    });
    return is_encrypted;
}

void read_package(const Input& input, Sink& sink, bool is_outermost);

/// LibreOffice 24 and later encrypt a whole package as one part of another.
void read_inner_package(Package& outer, Part& part, const Input& input, Sink& sink) {
    // Without a name, so that no plain copy outlives a crash.
    const File file = File::create_unnamed(TemporaryFolder(input.settings->scratch).path());
    uint64_t size = 0;
    outer.read(part, [&](std::string_view bytes) {
        file.write_at(std::exchange(size, size + bytes.size()), bytes);
    });
    read_package({.content = Content(file, size), .type = input.type, .settings = input.settings}, sink,
                 false);
}

void read_package(const Input& input, Sink& sink, bool is_outermost) {
    Package package(input, sink);
    if (read_manifest(package)) {
        Part* inner = is_outermost ? package.find("encrypted-package") : nullptr;
        const Part* sample = inner != nullptr ? inner : package.find("content.xml");
        package.unlock(sample != nullptr ? *sample : Part(), input.settings->passwords);
        if (inner != nullptr) return read_inner_package(package, *inner, input, sink);
    }
    for (const std::string_view name : {"meta.xml", "content.xml", "styles.xml"}) {
        if (Part* part = package.find(name)) package.read_xml(*part, OpenDocumentReader(package.prose));
    }
    if (package.find("content.xml") == nullptr) package.note({Status::corrupt, "its main part is missing"});
    for (Part& part : package.parts()) {
        // An embedded chart or document is a folder of parts, with no bytes of its own to make a child of.
        if (part.key.ends_with("/content.xml") || part.key.ends_with("/styles.xml"))
            package.read_xml(part, OpenDocumentReader(package.prose));
        if (is_furniture(part)) part.is_used = true;
    }
    package.finish();
}

}  // namespace

void parse_opendocument(const Input& input, Sink& sink) {
    read_package(input, sink, true);
}

void parse_flat_opendocument(const Input& input, Sink& sink) {
    Prose prose(sink);
    read_flat_document(input, OpenDocumentReader(prose), prose);
}

}  // namespace windrow
