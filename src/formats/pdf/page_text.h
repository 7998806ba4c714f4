#pragma once

#include <Page.h>

#include <string>
#include <vector>

namespace windrow::formats {

/// What a page draws as text.
struct PageText {
    /// In reading order and in UTF-8, with a line for each line of print.
    std::string text;
    /// Passages of the text, with their words parted in another likely way.
    std::string other_readings;
    size_t visible = 0;
    /// It has lines of characters that are drawn without ink, as OCR programs leave them.
    bool is_recognised = false;
    /// The fonts that do not say what their characters mean, or say it wrongly.
    std::vector<Ref> unreadable_fonts;
    /// Filled shapes with curves, as letters are when they have been turned into outlines.
    size_t outlines = 0;
    /// It draws an image or a pattern, of any size.
    bool has_pictures = false;
};

struct PageSize {
    double width;
    double height;
};

/// Of the media box, as it is shown.
PageSize size_of(Page& page);

PageText read_page_text(Page& page);

}  // namespace windrow::formats
