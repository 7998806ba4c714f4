#pragma once

#include <string_view>

#include "formats/ole/findings.h"

namespace windrow::formats::ole {

/// Makes a child of each picture record of [MS-ODRAW], wherever it lies in `bytes`. DIB and PICT pictures
/// come last, and so do all if `are_last`.
void give_pictures(std::string_view bytes, Findings& findings, bool are_last = false);

/// Makes a last child of each Windows metafile, wherever it lies in `bytes`. Before Office 97 they were
/// stored as they are.
void give_metafiles(std::string_view bytes, Findings& findings);

/// These make a last child of a picture that lacks only the header that it would have in a file.
void give_dib(std::string_view bitmap, Findings& findings);
void give_pict(std::string_view drawing, Findings& findings);

}  // namespace windrow::formats::ole
