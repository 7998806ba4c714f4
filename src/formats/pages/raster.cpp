#include "formats/pages/raster.h"

// It needs what these declare.
#include <cstdio>
#include <cstdlib>
// clang-format off
#include <jpeglib.h>
// clang-format on

#include <algorithm>
#include <cstring>

#include "formats/pages/bitonal.h"
#include "formats/pages/tiff_file.h"
#include "model/page_requests.h"

namespace windrow::formats {

void Raster::reset(int new_width, int new_height, int new_channels) {
    width = new_width;
    height = new_height;
    channels = new_channels;
    dots.assign(stride() * padded(height), 0xFF);
}

bool Raster::has_colour() const {
    // A scan of a black and white page has less of a tint than this, and a full stop has more dots.
    constexpr int least_tint = 24;
    constexpr size_t most_dots_in_speck = 15;
    size_t tinted = 0;
    for (size_t at = 0; channels == 3 && at < dots.size() && tinted <= most_dots_in_speck; at += 3) {
        const auto [least, most] = std::minmax({dots[at], dots[at + 1], dots[at + 2]});
        tinted += most - least >= least_tint ? 1 : 0;
    }
    return tinted > most_dots_in_speck;
}

void Raster::make_grey() {
    if (channels == 1) return;
    const size_t count = dots.size() / 3;
    uint8_t* const all = dots.data();
    for (size_t at = 0; at < count; ++at)
        all[at] =
            static_cast<uint8_t>((77 * all[3 * at] + 151 * all[3 * at + 1] + 28 * all[3 * at + 2]) >> 8);
    channels = 1;
    dots.resize(count);
}

std::string encode_jpeg(const Raster& raster) {
    constexpr int quality = 80;
    // These calls can fail only for want of memory, and libjpeg then ends the parser.
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = raster.width;
    jpeg.image_height = raster.height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.density_unit = 1;
    jpeg.X_density = jpeg.Y_density = pages::dots_per_inch;
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < jpeg.image_height) {
        auto* row = const_cast<uint8_t*>(&raster.dots[jpeg.next_scanline * raster.stride()]);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
    return {reinterpret_cast<const char*>(bytes), size};
}

std::string encode_group_4(const Raster& raster, Wrapping wrapping) {
    const TiffFile file;
    TIFF* tiff = file.get();
    if (tiff == nullptr) throw std::bad_alloc();
    // One strip, and white as zero, are what every viewer reads.
    for (const auto& [tag, value] :
         std::initializer_list<std::pair<uint32_t, int>>{{TIFFTAG_IMAGEWIDTH, raster.width},
                                                         {TIFFTAG_IMAGELENGTH, raster.height},
                                                         {TIFFTAG_ROWSPERSTRIP, raster.height},
                                                         {TIFFTAG_BITSPERSAMPLE, 1},
                                                         {TIFFTAG_SAMPLESPERPIXEL, 1},
                                                         {TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4},
                                                         {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE},
                                                         {TIFFTAG_FILLORDER, FILLORDER_MSB2LSB},
                                                         {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                                         {TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH}})
        TIFFSetField(tiff, tag, value);
    for (const uint32_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION})
        TIFFSetField(tiff, tag, double{pages::dots_per_inch});
    std::vector<uint8_t> bits = to_bitonal(raster);
    const size_t row_size = raster.stride() / 8;
    for (int y = 0; y < raster.height; ++y) {
        if (TIFFWriteScanline(tiff, &bits[y * row_size], y, 0) != 1) throw std::bad_alloc();
    }
    if (TIFFFlush(tiff) != 1) throw std::bad_alloc();
    std::string bytes = file.read(0, UINT64_MAX);
    if (wrapping == Wrapping::tiff_file) return bytes;
    const TiffFile written(bytes);
    if (written.get() == nullptr) throw std::bad_alloc();
    return bytes.substr(TIFFGetStrileOffset(written.get(), 0), TIFFGetStrileByteCount(written.get(), 0));
}

}  // namespace windrow::formats
