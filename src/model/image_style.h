#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace windrow::inline model {

enum class ImageFormat : uint8_t {
    /// A file for each page at 300 dpi: Group IV TIFF, or JPEG for a page whose colour is kept.
    tiff,
    /// One searchable PDF for each document.
    pdf,
    /// A JPEG of each page for reading on a screen, in the page's own shape and without stamps.
    screen,
};

enum class Paper : uint8_t { letter, a4 };

/// How the pages of a production look.
struct ImageStyle {
    ImageFormat format = ImageFormat::tiff;
    /// A page that has colour is a JPEG, also inside a PDF. All others are black and white.
    bool keeps_colour = false;
    /// For the time at which a message was sent. Empty is UTC.
    std::string timezone;
    Paper paper = Paper::letter;

    auto members() { return std::tie(format, keeps_colour, timezone, paper); }
};

}  // namespace windrow::inline model
