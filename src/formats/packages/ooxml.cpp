#include <unordered_map>

#include "base/ascii.h"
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
        add(Use::extra, {"comments", "vml"});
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
                        "table",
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

/// They are often larger than the text, so they are read only if it refers to them.
void read_definitions(Package& package, const std::vector<Part*>& parts) {
    if (!package.prose.styles().is_used()) return;
    for (Part* part : parts) {
        WordDefinitions definitions(package.prose.styles());
        package.skim_elements(*part, [&](const Element& element) { definitions.take(element); });
    }
}

}  // namespace

void parse_ooxml(const Input& input, Sink& sink) {
    Package package(input, sink);
    Workbook workbook(package.prose);
    const std::vector<std::pair<Use, Part*>> plan = plan_reading(package);
    const auto has = [&](Use use) {
        return std::any_of(plan.begin(), plan.end(), [&](const auto& step) { return step.first == use; });
    };
    const bool is_workbook = has(Use::sheet) || has(Use::strings);
    std::vector<Part*> definitions;
    for (const auto& [use, part] : plan) {
        if (use == Use::child) continue;
        if (use == Use::none) {
            part->is_used = true;
        } else if (use == Use::numbering || (use == Use::styles && !is_workbook)) {
            part->is_used = true;
            // Building blocks have their own, under the same names.
            if (part->extension() == "xml" && part->key.find("glossary/") == std::string::npos)
                definitions.push_back(part);
        } else if (use == Use::fixed_page) {
            read_xps_page(package, *part);
        } else if (part->extension() == "bin") {
            read_binary_workbook_part(package, *part, workbook);
        } else if (is_workbook && use >= Use::main && use <= Use::sheet) {
            read_xml_workbook_part(package, *part, workbook);
        } else {
            package.read_xml(*part, OfficeMarkup(package.prose));
        }
    }
    read_definitions(package, definitions);
    workbook.write_unused_strings();
    if (!has(Use::main) && !has(Use::fixed_page)) package.note({Status::corrupt, "its main part is missing"});
    package.finish();
}

void parse_flat_office(const Input& input, Sink& sink) {
    Prose prose(sink);
    read_flat_document(input, OfficeMarkup(prose), prose);
}

}  // namespace windrow::formats
