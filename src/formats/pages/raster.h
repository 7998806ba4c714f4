#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace windrow::formats {

/// The dots of one page, in grey or in red, green and blue.
struct Raster {
    /// Rows and columns are padded with white to a multiple of this.
    static constexpr int padding = 16;

    /// Makes it white. It keeps its memory from page to page.
    void reset(int new_width, int new_height, int new_channels);
    size_t stride() const { return static_cast<size_t>(padded(width)) * channels; }
    static int padded(int dots) { return (dots + padding - 1) / padding * padding; }

    /// Whether more than a speck of it has colour.
    bool has_colour() const;
    void make_grey();

    int width = 0;
    int height = 0;
    int channels = 1;
    std::vector<uint8_t> dots;
};

/// Requires colour.
std::string encode_jpeg(const Raster& raster);

enum class Wrapping : uint8_t { tiff_file, none };

/// Requires grey.
std::string encode_group_4(const Raster& raster, Wrapping wrapping);

}  // namespace windrow::formats
