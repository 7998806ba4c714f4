#include "formats/packages/office_rules.h"

#include <unordered_map>

namespace windrow::formats {

const OfficeRule& rule_for(std::string_view name) {
    static const auto rules = [] {
        using enum OfficeRole;
        std::unordered_map<std::string_view, OfficeRule> table;
        const auto add = [&](std::initializer_list<std::string_view> names, const OfficeRule& rule) {
            for (const std::string_view element : names) table[element] = rule;
        };
        add({"p", "si", "is", "text", "rt"}, {paragraph});
        add({"r"}, {run});
        add({"t", "delText"}, {run_text});
        add({"tab", "ptab"}, {tab});
        add({"br", "cr"}, {line_break});
        add({"noBreakHyphen"}, {hyphen});
        add({"sym"}, {symbol});
        add({"framePr"}, {frame});
        add({"tc"}, {cell});
        add({"tr"}, {row});
        add({"ins", "moveTo"}, {insertion});
        add({"del", "moveFrom"}, {deletion});
        add({"rPrChange", "pPrChange", "sectPrChange", "tblPrChange", "trPrChange", "tcPrChange", "cellIns",
             "cellDel", "revisions"},
            {reformatting});
        add({"annotation"}, {annotation});
        add({"vanish"}, {hidden_run});
        add({"pStyle", "rStyle"}, {style});
        add({"ilvl"}, {list_level});
        add({"numId", "ilfo"}, {list});
        add({"styles", "numbering", "lists"}, {definitions});
        add({"ddList"}, {drop_down});
        add({"result", "default"}, {chosen_entry});
        add({"listEntry"}, {entry});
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
        add({"docVar"}, {other, {"val"}});
        add({"hyperlink", "hlinkClick"}, {other, {"tooltip"}});
        add({"listItem"}, {other, {"displayText"}});
        add({"s"}, {other, {"v"}});
        add({"dataValidation"}, {other, {"promptTitle", "prompt", "errorTitle", "error"}});
        add({"definedName"}, {skipped, {"comment"}});
        add({"dbPr"}, {other, {"command"}});
        add({"Page"}, {other, {"Name"}});
        add({"fldSimple"}, {field_mark});
        return table;
    }();
    static const OfficeRule none;
    const auto found = rules.find(name);
    return found != rules.end() ? found->second : none;
}

}  // namespace windrow::formats
