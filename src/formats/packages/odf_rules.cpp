#include "formats/packages/odf_rules.h"

#include <unordered_map>

namespace windrow::formats {

const OdfRule& odf_rule_for(std::string_view name) {
    static const auto rules = [] {
        using enum OdfRole;
        std::unordered_map<std::string_view, OdfRule> all;
        const auto add = [&](std::initializer_list<std::string_view> names, const OdfRule& rule) {
            for (const std::string_view element : names) all[element] = rule;
        };
        add({"p", "h"}, {paragraph});
        add({"note", "footnote", "endnote", "annotation", "source-code", "header-decl", "footer-decl",
             "date-time-decl", "script"},
            {aside});
        add({"title", "desc", "creator"}, {label});
        add({"ruby-text"}, {reading});
        add({"s", "mspace"}, {space});
        add({"math"}, {equation});
        add({"mi", "mn", "mo", "ms", "mtext"}, {math_token});
        add({"page-number", "page-count", "sheet-name"}, {page_field});
        add({"tab", "tab-stop"}, {tab});
        add({"line-break"}, {line_break});
        add({"document", "document-content"}, {document});
        add({"spreadsheet"}, {spreadsheet});
        add({"table"}, {table});
        add({"table-column"}, {column});
        add({"table-row"}, {row});
        add({"table-cell", "covered-table-cell"}, {cell});
        add({"change-track-table-cell"}, {former_cell});
        add({"a"}, {link, {"title"}});
        add({"change-info"}, {change_info, {"chg-author"}});
        add({"changed-region"}, {changed_region});
        add({"insertion"}, {insertion});
        add({"deletion"}, {deletion});
        add({"change-start"}, {change_start});
        add({"change-end"}, {change_end});
        add({"change"}, {change_point});
        add({"frame"}, {frame});
        add({"page"}, {page});
        add({"master-page"}, {master_page});
        add({"hidden-text"}, {hidden_text});
        add({"hidden-paragraph"}, {hidden_paragraph});
        add({"span"}, {span});
        add({"list", "ordered-list"}, {list});
        add({"styles"}, {styles});
        add({"automatic-styles"}, {automatic_styles});
        add({"fieldmark", "fieldmark-start"}, {field});
        add({"param"}, {field_setting});
        add({"content-validation"}, {validation});
        add({"named-range", "named-expression"}, {named});
        add({"meta"}, {properties});
        add({"binary-data"}, {base64});
        add({"note-citation", "settings"}, {skipped});
        add({"text", "textarea", "formatted-text", "combobox", "button", "checkbox", "radio", "fixed-text",
             "option", "item"},
            {other, {"label", "current-value", "title"}});
        add({"hidden", "label"}, {other, {"value"}});
        add({"list-item"}, {other, {"display-text"}});
        add({"help-message", "error-message"}, {other, {"title"}});
        add({"scenario"}, {other, {"comment"}});
        add({"user-field-decl", "toc-mark", "user-index-mark"}, {other, {"string-value"}});
        add({"alphabetical-index-mark"}, {other, {"string-value", "key1", "key2"}});
        add({"conditional-text"}, {data_source, {"string-value-if-true", "string-value-if-false"}});
        add({"variable-set"}, {data_source, {"string-value"}});
        add({"bibliography-mark"}, {data_source, {"author", "title", "publisher", "url", "note"}});
        add({"dde-source", "dde-connection-decl"},
            {data_source, {"dde-application", "dde-topic", "dde-item"}});
        add({"database-display", "database-name", "database-next", "database-row-select",
             "database-row-number"},
            {data_source, {"database-name", "table-name", "column-name"}});
        add({"database-source-sql", "database-source-table", "database-source-query"},
            {data_source,
             {"database-name", "sql-statement", "database-table-name", "table-name", "query-name"}});
        add({"form", "query"}, {data_source, {"datasource", "command"}});
        add({"server-database", "login"}, {data_source, {"hostname", "database-name", "user-name"}});
        return all;
    }();
    static const OdfRule none;
    const auto found = rules.find(name);
    return found != rules.end() ? found->second : none;
}

}  // namespace windrow::formats
