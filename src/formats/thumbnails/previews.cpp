#include <algorithm>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/ole/storage.h"
#include "formats/thumbnails/pictures.h"

namespace windrow::formats {
namespace {

constexpr size_t largest_preview = size_t{32} << 20;

template <class T>
T number_at(std::string_view bytes, size_t offset) {
    ByteReader in(bytes);
    in.take(offset);
    return in.fixed<T>();
}

/// Windows leaves out the header of a BMP file when it puts a bitmap inside something else.
std::string as_bmp(std::string_view bitmap) {
    constexpr uint32_t file_header_size = 14;
    const auto bits = number_at<uint16_t>(bitmap, 14);
    const auto colours_used = number_at<uint32_t>(bitmap, 32);
    const uint32_t colours = colours_used == 0 && bits <= 8 ? 1U << bits : colours_used;
    const std::array<uint32_t, 3> header = {static_cast<uint32_t>(file_header_size + bitmap.size()), 0,
                                            file_header_size + number_at<uint32_t>(bitmap, 0) + 4 * colours};
    return std::string("BM").append(bytes_of(header)).append(bitmap);
}

/// The bitmap in a Windows metafile that is little else, as a slide's preview is. Drawings give nothing.
std::string bitmap_in_metafile(std::string_view metafile) {
    constexpr size_t header_size = 18;
    constexpr uint16_t stretch_dib = 0x0F43;
    constexpr uint16_t dib_stretch_blt = 0x0B41;
    ByteReader records(metafile);
    records.take(header_size);
    while (records.rest().size() > metafile.size() / 2) {
        const std::string_view record =
            records.take(uint64_t{2} * std::max(number_at<uint32_t>(records.rest(), 0), 3U));
        const auto function = number_at<uint16_t>(record, 4);
        if ((function == stretch_dib || function == dib_stretch_blt) &&
            record.size() > metafile.size() * 3 / 4)
            return as_bmp(record.substr(std::min<size_t>(function == stretch_dib ? 28 : 26, record.size())));
    }
    return {};
}

std::string preview_in_summary(std::string_view summary) {
    constexpr uint32_t thumbnail_property = 17;
    constexpr uint32_t metafile_format = 3;
    constexpr uint32_t bitmap_format = 8;
    const size_t section = number_at<uint32_t>(summary, 44);
    for (size_t entry = 0; entry < number_at<uint32_t>(summary, section + 4); ++entry) {
        if (number_at<uint32_t>(summary, section + 8 + 8 * entry) != thumbnail_property) continue;
        ByteReader value(summary);
        // A type, a size, a mark for Windows, and then one of its clipboard's formats.
        value.take(section + number_at<uint32_t>(summary, section + 12 + 8 * entry) + 4);
        ByteReader data(value.take(value.fixed<uint32_t>()));
        data.take(4);
        const auto format = data.fixed<uint32_t>();
        if (format == bitmap_format) return as_bmp(data.rest());
        if (format != metafile_format) break;
        data.take(8);
        return bitmap_in_metafile(data.rest());
    }
    return {};
}

std::string preview_in_package(const Content& content) {
    const ZipDirectory zip(content);
    for (const char* wanted : {"docprops/thumbnail.jpeg", "docprops/thumbnail.jpg", "docprops/thumbnail.png",
                               "thumbnails/thumbnail.png", "preview.jpg", "quicklook/thumbnail.jpg",
                               "quicklook/thumbnail.png", "metadata/page1_thumbnail.jpg"}) {
        const auto member = std::ranges::find_if(
            zip.members(), [&](const ZipMember& each) { return equal_ignoring_case(each.name, wanted); });
        if (member == zip.members().end()) continue;
        std::string file;
        zip.read(*member, [&](std::string_view bytes) {
            if ((file += bytes).size() > largest_preview)
                throw Trouble(Status::limit, "its preview is too large");
        });
        return file;
    }
    return {};
}

}  // namespace

std::string find_preview(const Content& document) {
    std::string buffer;
    const std::string_view start = document.read(0, 4, buffer);
    if (start.starts_with("PK")) return preview_in_package(document);
    if (start != "\xD0\xCF\x11\xE0") return {};
    const std::string summary = Storage(document).head("\005SummaryInformation", largest_preview);
    return summary.empty() ? summary : preview_in_summary(summary);
}

}  // namespace windrow::formats
