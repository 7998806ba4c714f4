#pragma once

#include <Page.h>

#include <string>
#include <vector>

namespace windrow {

/// What a page draws as text. Places are in points from the top left of its media box, as it is shown.
struct PageText {
    struct Place {
        double x;
        double y;
    };

    /// In reading order and in UTF-8, with a line for each line of print.
    std::string text;
    /// Of the visible characters.
    std::vector<Place> places;
    /// Characters drawn without ink, as OCR programs leave them.
    size_t invisible = 0;
    /// Characters whose font does not say what they mean.
    size_t meaningless = 0;
    /// Filled shapes with curves, as letters are when they have been turned into outlines.
    size_t outlines = 0;
};

struct PageSize {
    double width;
    double height;
};

/// Of the media box, as it is shown.
PageSize size_of(Page& page);

PageText read_page_text(Page& page);

}  // namespace windrow
