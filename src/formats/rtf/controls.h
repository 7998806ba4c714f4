#pragma once

#include <cstdint>
#include <string_view>

#include "model/field.h"

// What the control words of RTF mean for a document's text.
namespace windrow::formats::rtf {

/// Where a group's text goes.
enum class Destination : uint8_t {
    skipped,  ///< Nowhere, with all the groups in it.
    muted,    ///< Nowhere, but the groups in it may have destinations of their own.
    body,
    aside,
    html_tag,
    font_table,
    // The rest are collected until their group ends.
    property,
    creation_time,
    revision_time,
    field_instruction,
    revision_authors,
    shape_property_name,
    picture,
    object,
};

enum class Action : uint8_t {
    character,         ///< `value` is the character.
    destination,       ///< `value` is the Destination.
    property,          ///< `value` is the Field.
    time_part,         ///< `value` counts from the year.
    character_set,     ///< `value` is the document's code page.
    picture_format,    ///< `text` is the ending of the file's name.
    equation_part,     ///< `text` is its name in OMML.
    same_destination,  ///< Starts a group whose text runs on with that around it.
    unicode,
    fallback_size,
    two_versions,
    document_code_page,
    default_font,
    font,
    font_charset,
    font_code_page,
    plain,
    hidden,
    deleted,
    inserted,
    plain_paragraph,
    in_table,
    cell,
    document_variable,
    row,
    drop_cap,
    from_html,
    rtf_only,
    object_result,
    shape_property_value,
};

struct Control {
    Action action;
    int value = 0;
    std::string_view text = {};
};

/// Null for the many that only shape the page.
const Control* find_control(std::string_view name);

}  // namespace windrow::formats::rtf
