#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/ole/findings.h"

// The drawings that Word, Excel and PowerPoint share, as in [MS-ODRAW].
namespace windrow::formats::ole {

/// How each record of a drawing or a presentation starts.
struct RecordHeader {
    uint16_t version_and_instance;
    uint16_t type;
    uint32_t size;

    bool is_container() const { return (version_and_instance & 0xF) == 0xF; }
    unsigned instance() const { return version_and_instance >> 4; }
    bool has_shape_properties() const { return type == 0xF00B || type == 0xF121 || type == 0xF122; }
    /// For a picture: the bytes of the one or two digests that come first.
    size_t digests_size() const { return (instance() & 1) != 0 ? 32 : 16; }
    bool is_metafile() const { return type >= 0xF01A && type <= 0xF01C; }
    /// For a picture: the bytes between its digests and its file.
    size_t description_size() const { return is_metafile() ? 34 : 1; }
};

/// One record of a shape's properties.
struct ShapeProperties {
    ShapeProperties(RecordHeader header, std::string_view data, Findings& findings);

    /// WordArt, SmartArt, alt text, links and their tips, a line each.
    std::string text;
    bool is_hidden = false;
    bool is_table = false;
};

/// The text in the properties of the shapes in a run of records, which may stop anywhere.
std::string shape_text(std::string_view records, Findings& findings);

}  // namespace windrow::formats::ole
