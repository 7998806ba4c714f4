#pragma once

#include <cstdint>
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
    /// For a picture: the bytes of the one or two digests that come first.
    size_t digests_size() const { return (instance() & 1) != 0 ? 32 : 16; }
    bool is_metafile() const { return type == 0xF01A || type == 0xF01B; }
    /// For a picture: the bytes between its digests and its file.
    size_t description_size() const { return is_metafile() ? 34 : 1; }
};

/// Gives the WordArt and alt text of the shapes in a run of records, which may stop anywhere.
void read_shape_text(std::string_view records, Findings& findings);

/// Makes a child of each JPEG, PNG, TIFF, EMF and WMF picture record, wherever it lies in `bytes`.
void give_pictures(std::string_view bytes, Findings& findings);

}  // namespace windrow::formats::ole
