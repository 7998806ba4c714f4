#include <filesystem>
#include <unordered_map>

#include "base/ascii.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/packages/formats.h"
#include "formats/packages/office_markup.h"
#include "formats/packages/workbook.h"

namespace windrow::formats {
namespace {

/// What a part is for, in the order of reading.
enum class Use : uint8_t {
    properties,
    main,
    styles,
    numbering,
    strings,
    sheet,
    page,
    fixed_page,
    extra,
    links,
    none,
    child
};

/// By the last word of a content type or, for a package that has lost its list, the stem of the usual name.
std::optional<Use> use_by_word(std::string_view word) {
    static const auto uses = [] {
        std::unordered_map<std::string_view, Use> table;
        const auto add = [&](Use use, std::initializer_list<std::string_view> words) {
            for (const std::string_view key : words) table[key] = use;
        };
        add(Use::properties, {"core-properties", "core"});
        add(Use::main, {"main", "document", "workbook", "presentation"});
        add(Use::styles, {"styles"});
        add(Use::numbering, {"numbering"});
        add(Use::strings, {"sharedstrings"});
        add(Use::sheet, {"worksheet", "macrosheet", "intlmacrosheet", "sheet"});
        add(Use::page, {"slide", "page"});
        add(Use::fixed_page, {"xps-fixedpage", "fpage"});
        add(Use::extra, {"comments", "vml", "table"});
        add(Use::links, {"rels"});
        // These hold no text of their own, and are often most of a package's XML.
        add(Use::none, {"theme",
                        "themeoverride",
                        "styleswitheffects",
                        "fonttable",
                        "websettings",
                        "tablestyles",
                        "viewprops",
                        "presprops",
                        "calcchain",
                        "chartstyle",
                        "chartcolorstyle",
                        "diagramlayout",
                        "diagramstyle",
                        "diagramcolors",
                        "diagramdrawing",
                        "customxmlproperties",
                        "printersettings",
                        "binindexws",
                        "windows",
                        "printing",
                        "fdseq",
                        "fdoc",
                        "frag",
                        "struct",
                        "dict",
                        "icc",
                        "icm",
                        "sigs",
                        "psdsor"});
        return table;
    }();
    const auto found = uses.find(word);
    return found != uses.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view stem_of(std::string_view key) {
    key.remove_prefix(key.rfind('/') + 1);
    return key.substr(0, key.find_first_of(".0123456789"));
}

/// `type` is in lower case, and empty unless the package states one for this very part.
Use use_of(const Part& part, std::string_view type) {
    const std::string_view extension = part.extension();
    const bool is_xml = extension == "xml" || (type.starts_with("application/") && type.ends_with("+xml") &&
                                               type != "application/xhtml+xml");
    const bool is_records = extension == "bin" && type.starts_with("application/vnd.ms-excel.");
    if (is_font(part) || part.key.starts_with("docprops/thumbnail.") || part.key.starts_with("[trash]/") ||
        part.key.starts_with("_xmlsignatures/") || part.key.ends_with("_pt.xml"))
        return Use::none;
    if (extension == "rels") return Use::links;
    if (!is_xml && extension != "bin") {
        const Use use = use_by_word(extension).value_or(Use::child);
        return use == Use::fixed_page || use == Use::extra || use == Use::none ? use : Use::child;
    }
    if (type.ends_with("+xml")) type.remove_suffix(4);
    const bool is_vague = type.empty() || type == "application/xml";
    const std::string_view word = is_vague ? stem_of(part.key) : type.substr(type.rfind('.') + 1);
    return use_by_word(word).value_or(is_xml || is_records ? Use::extra : Use::child);
}

std::vector<std::pair<Use, Part*>> plan_reading(Package& package) {
    std::unordered_map<const Part*, std::string> types;
    if (Part* list = package.find("[Content_Types].xml")) {
        package.read_elements(*list, [&](const Element& element) {
            const std::string name = element.text("PartName");
            if (name.starts_with('/')) types[package.find(name.substr(1))] = to_lower(element["ContentType"]);
        });
    }
    std::vector<std::pair<Use, Part*>> plan;
    for (Part& part : package.parts()) {
        if (!part.is_used) plan.emplace_back(use_of(part, types[&part]), &part);
    }
    std::stable_sort(plan.begin(), plan.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    return plan;
}

/// Word's styles and lists are often larger than its text, so they are parsed only if they may matter to it.
class Definitions {
  public:
    explicit Definitions(Package& package) : package_(package) {}

    /// Before the text, which needs to know the styles that hide it.
    void add(Use use, Part& part) {
        part.is_used = true;
        // Building blocks have their own, under the same names.
        if (part.extension() != "xml" || part.key.find("glossary/") != std::string::npos) return;
        if (use == Use::numbering) return lists_.push_back(&part);
        const std::vector<bool> holds = package_.may_hold(part, {"vanish", "numId"});
        if (holds[0]) {
            read(part);
        } else if (holds[1]) {
            styles_with_lists_.push_back(&part);
        }
    }

    /// After the text.
    void read_those_in_use() {
        if (!package_.prose.styles().is_used()) return;
        for (Part* part : styles_with_lists_) read(*part);
        if (!package_.prose.styles().is_list_used()) return;
        for (Part* part : lists_) read(*part);
    }

  private:
    void read(Part& part) {
        WordDefinitions definitions(package_.prose.styles());
        package_.read_elements(part, [&](const Element& element) { definitions.take(element); });
    }

    Package& package_;
    std::vector<Part*> styles_with_lists_;
    std::vector<Part*> lists_;
};

/// A flat package has its styles after its text, so they take a pass of their own.
class FlatStyles : public XmlReader {
  public:
    explicit FlatStyles(StyleSheet& sheet) : definitions_(sheet) {}

  private:
    void start(const Element& element) override {
        if (element.name == "part" && !element["name"].ends_with("/word/styles.xml")) return skip_element();
        definitions_.take(element);
    }

    WordDefinitions definitions_;
};

class Reader {
  public:
    Reader(const Input& input, Sink& sink) : package_(input, sink), workbook_(package_.prose) {}

    void read() {
        const std::vector<std::pair<Use, Part*>> plan = plan_reading(package_);
        for (const auto& [use, part] : plan) uses_[part] = use;
        const auto has = [&](Use use) {
            return std::any_of(plan.begin(), plan.end(), [&](const auto& step) { return step.first == use; });
        };
        is_workbook_ = has(Use::sheet) || has(Use::strings);
        Definitions definitions(package_);
        for (const auto& [use, part] : plan) {
            if (use == Use::numbering || (use == Use::styles && !is_workbook_)) definitions.add(use, *part);
        }
        for (const auto& [use, part] : plan) {
            if (use >= Use::sheet) read_listed_sheets();
            if (use == Use::child || part->is_used) continue;
            // A sheet that the workbook does not list is named after its part.
            if (use == Use::sheet) begin_sheet(std::filesystem::path(part->name).stem().string(), false);
            read_part(use, *part);
        }
        read_listed_sheets();
        definitions.read_those_in_use();
        workbook_.write_unused_strings();
        if (!has(Use::main) && !has(Use::fixed_page))
            package_.note({Status::corrupt, "its main part is missing"});
        package_.finish();
    }

  private:
    void read_part(Use use, Part& part) {
        if (use == Use::main && main_ == nullptr) main_ = &part;
        if (use == Use::none) {
            part.is_used = true;
        } else if (use == Use::fixed_page) {
            read_xps_page(package_, part);
        } else if (part.extension() == "bin") {
            read_binary_workbook_part(package_, part, workbook_);
        } else if (is_workbook_ && use >= Use::main && use <= Use::sheet) {
            read_xml_workbook_part(package_, part, workbook_);
        } else {
            package_.read_xml(part, OfficeMarkup(package_.prose));
        }
    }

    void begin_sheet(std::string_view name, bool is_hidden) {
        package_.prose.begin_sheet(name, is_hidden);
        workbook_.at = {};
    }

    /// Each under its name, and followed by its comments, drawings and charts.
    void read_listed_sheets() {
        if (workbook_.sheets.empty()) return;
        const std::vector<Workbook::Sheet> sheets = std::exchange(workbook_.sheets, {});
        const std::map<std::string, Part*> parts =
            main_ != nullptr ? related_parts(*main_) : decltype(parts)();
        for (const Workbook::Sheet& sheet : sheets) {
            begin_sheet(sheet.name, sheet.is_hidden);
            const auto found = parts.find(sheet.relationship);
            if (found != parts.end() && found->second == nullptr)
                package_.note({Status::corrupt, "its sheet " + sheet.name + " is missing"});
            if (found != parts.end()) read_with_related_parts(found->second, Use::sheet);
            package_.prose.end_sheet();
        }
    }

    /// It also reads a part that has no use of its own, as a sheet that is only a chart has none.
    void read_with_related_parts(Part* part, Use wanted, int levels = 3) {
        const auto use = uses_.find(part);
        if (use == uses_.end() || part->is_used || (use->second != wanted && use->second != Use::extra))
            return;
        read_part(use->second, *part);
        if (levels == 1) return;
        for (const auto& [id, related] : related_parts(*part))
            read_with_related_parts(related, Use::extra, levels - 1);
    }

    /// By the relationship's id; null for one that is missing. Writes the targets outside the package.
    std::map<std::string, Part*> related_parts(const Part& source) {
        const std::filesystem::path path(source.name);
        Part* list = package_.find((path.parent_path() / "_rels" / path.filename()).string() + ".rels");
        std::map<std::string, Part*> parts;
        if (list == nullptr || list->is_used || uses_[list] != Use::links) return parts;
        package_.read_elements(*list, [&](const Element& element) {
            std::string target = element.text("Target");
            if (element["TargetMode"] == "External") return package_.prose.link(target);
            if (target.empty()) return;
            std::replace(target.begin(), target.end(), '\\', '/');
            const std::string name = ("/" / path.parent_path() / target).lexically_normal().relative_path();
            Part* part = package_.find(name);
            parts[element.text("Id")] = part != nullptr ? part : package_.find(decode_hex_escapes(name, '%'));
        });
        return parts;
    }

    Package package_;
    Workbook workbook_;
    std::unordered_map<const Part*, Use> uses_;
    bool is_workbook_ = false;
    const Part* main_ = nullptr;
};

}  // namespace

void parse_ooxml(const Input& input, Sink& sink) {
    Reader(input, sink).read();
}

void parse_flat_office(const Input& input, Sink& sink) {
    Prose prose(sink);
    if (input.type == "application/vnd.ms-xmlpackage") {
        FlatStyles styles(prose.styles());
        look_ahead(input.content, "vanish", styles);
    }
    read_flat_document(input, OfficeMarkup(prose), prose);
}

}  // namespace windrow::formats
