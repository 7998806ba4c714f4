#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the elements of Office's XML mean for a document's text.
namespace windrow::formats {

enum class OfficeRole : uint8_t {
    other,
    skipped,
    paragraph,
    run,
    run_text,
    tab,
    line_break,
    hyphen,
    symbol,
    frame,
    cell,
    cell_span,
    cells_before,
    row,
    insertion,
    deletion,
    withdrawn_insertion,
    reformatting,
    annotation,
    hidden_run,
    paragraph_style,
    run_style,
    reading,
    equation_part,
    list_level,
    list,
    definitions,
    drop_down,
    chosen_entry,
    entry,
    field_code,
    field_mark,
    choice,
    fallback,
    slide,
    slide_template,
    shape,
    shape_settings,
    placeholder,
    value,
    formula,
    power_query,
    page_header,
    properties,
    property,
    flat_part,
    base64,
    shape_cell,
    control_setting,
    linked_source,
    relationship,
};

struct OfficeRule {
    OfficeRole role = OfficeRole::other;
    /// The element's attributes that hold text.
    std::array<std::string_view, 5> attributes = {};
};

const OfficeRule& rule_for(std::string_view name);

}  // namespace windrow::formats
