#include "formats/packages/office_rules.h"

#include <unordered_map>

#include "formats/sdk/equation_parts.h"

namespace windrow::formats {

const OfficeRule& rule_for(std::string_view name) {
    static const auto rules = [] {
        using enum OfficeRole;
        std::unordered_map<std::string_view, OfficeRule> table;
        const auto add = [&](std::initializer_list<std::string_view> names, const OfficeRule& rule) {
            for (const std::string_view element : names) table[element] = rule;
        };
        for (const EquationPart& part : equation_parts) add({part.name}, {OfficeRole::equation_part});
        add({"p", "si", "is", "text"}, {paragraph});
        add({"rt", "rPh"}, {reading});
        add({"r"}, {run});
        add({"t", "delText"}, {run_text});
        add({"tab", "ptab"}, {tab});
        add({"br", "cr"}, {line_break});
        add({"noBreakHyphen"}, {hyphen});
        add({"sym"}, {symbol});
        add({"framePr"}, {frame});
        add({"tc"}, {cell});
        add({"gridSpan"}, {cell_span});
        add({"gridBefore"}, {cells_before});
        add({"tr"}, {row});
        add({"ins", "moveTo"}, {insertion});
        add({"del", "moveFrom"}, {deletion});
        add({"rPrChange", "pPrChange", "sectPrChange", "tblPrChange", "trPrChange", "tcPrChange", "cellIns",
             "cellDel", "revisions"},
            {reformatting});
        add({"annotation"}, {annotation});
        add({"vanish"}, {hidden_run});
        add({"pStyle"}, {paragraph_style});
        add({"rStyle"}, {run_style});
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
        add({"formula", "calculatedColumnFormula", "totalsRowFormula"}, {formula});
        add({"definedName"}, {formula, {"comment"}});
        add({"DataMashup"}, {power_query});
        add({"ocxPr"}, {control_setting});
        add({"imagedata", "attachedTemplate", "dataSource", "headerSource", "src", "sourceFileName",
             "subDoc"},
            {linked_source});
        add({"oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter"},
            {page_header});
        add({"coreProperties", "Properties", "DocumentProperties"}, {properties});
        add({"part"}, {flat_part});
        add({"binData", "binaryData"}, {base64});
        add({"Cell"}, {shape_cell});
        add({"Relationship"}, {relationship});
        // Geometry, references and schemas.
        add({"posOffset", "align", "pctWidth", "pctHeight", "pctPosHOffset", "pctPosVOffset", "from", "to",
             "tabs", "tabLst", "sqref", "formatCode", "ClientData", "tableStyleId", "timing", "fldData"},
            {skipped});
        add({"contentTypeSchema", "FormTemplates", "StyleSheets", "DocumentSettings", "Icon",
             "PreviewPicture"},
            {skipped});
        add({"OLEObject"}, {skipped, {"Moniker"}});
        add({"docPr", "cNvPr"}, {shape_settings, {"title", "descr"}});
        add({"shape"}, {other, {"alt"}});
        add({"textpath"}, {other, {"string"}});
        add({"comment"}, {other, {"author"}});
        add({"cmAuthor", "author", "section", "sheet", "cacheField"}, {other, {"name"}});
        add({"person"}, {other, {"displayName", "userId"}});
        add({"hlink"}, {other, {"dest"}});
        add({"docVar", "alias", "tblCaption", "tblDescription", "helpText", "statusText"}, {other, {"val"}});
        add({"signatureline"}, {other, {"suggestedsigner", "suggestedsigner2", "suggestedsigneremail"}});
        add({"hyperlink", "hlinkClick"}, {other, {"tooltip"}});
        add({"listItem"}, {other, {"displayText", "value"}});
        add({"s", "n"}, {other, {"v"}});
        add({"d"}, {OfficeRole::equation_part, {"v"}});  // In a pivot cache it is a date.
        add({"dataValidation"}, {other, {"promptTitle", "prompt", "errorTitle", "error"}});
        add({"table"}, {other, {"displayName", "comment", "altText", "altTextSummary", "val"}});
        add({"scenario"}, {other, {"name", "user", "comment"}});
        add({"inputCells", "filter", "customFilter"}, {other, {"val"}});
        add({"pivotCacheDefinition"}, {other, {"refreshedBy"}});
        add({"fileSharing", "header"}, {other, {"userName"}});
        add({"userInfo", "customWorkbookView", "dataField"}, {other, {"name"}});
        // Where data comes from or goes to.
        add({"connection"}, {other, {"name", "description", "sourceFile", "odcFile"}});
        add({"dbPr"}, {other, {"connection", "command", "serverCommand"}});
        add({"olapPr"}, {other, {"localConnection"}});
        add({"webPr"}, {other, {"url", "post", "editPage"}});
        add({"textPr"}, {other, {"sourceFile"}});
        add({"parameter"}, {other, {"name", "prompt", "string"}});
        add({"queryTable", "queryTableField", "deletedField", "ddeItem", "oleItem"}, {other, {"name"}});
        add({"ddeLink"}, {other, {"ddeService", "ddeTopic"}});
        add({"sheetName", "connectString", "query", "mailSubject", "udl"}, {other, {"val"}});
        add({"Map"}, {other, {"Name", "RootElement"}});
        add({"DataBinding"}, {other, {"FileBindingName"}});
        add({"xmlPr", "xmlColumnPr"}, {other, {"xpath"}});
        add({"absPath"}, {other, {"url"}});
        add({"webPublishItem", "webPublishObject"}, {other, {"destinationFile", "title"}});
        add({"Page"}, {other, {"Name"}});
        add({"fldSimple"}, {field_mark});
        return table;
    }();
    static const OfficeRule none;
    const auto found = rules.find(name);
    return found != rules.end() ? found->second : none;
}

}  // namespace windrow::formats
