#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the elements of OpenDocument and OpenOffice 1 mean for a document's text.
namespace windrow::formats {

enum class OdfRole : uint8_t {
    other,
    skipped,
    paragraph,
    aside,  ///< A paragraph that is no part of the sentence or cell around it.
    label,  ///< An aside, unless it is the text field of the same name.
    reading,
    space,
    tab,
    line_break,
    equation,
    math_token,
    document,
    spreadsheet,
    table,
    sheet,
    column,
    row,
    sheet_row,
    cell,
    sheet_cell,
    former_cell,
    link,
    change_info,
    changed_region,
    insertion,
    deletion,
    change_start,
    change_end,
    change_point,
    frame,
    page,
    master_page,
    page_field,
    hidden_text,
    hidden_paragraph,
    span,
    list,
    styles,
    automatic_styles,
    field,
    field_setting,
    validation,
    named,
    data_source,  ///< Its attributes come once, however many fields repeat them.
    properties,
    property,
    base64,
};

struct OdfRule {
    OdfRole role = OdfRole::other;
    /// The element's attributes that hold text.
    std::array<std::string_view, 5> attributes = {};
};

const OdfRule& odf_rule_for(std::string_view name);

}  // namespace windrow::formats
