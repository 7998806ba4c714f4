#include <archive.h>

#include <array>
#include <set>

#include "base/ascii.h"
#include "formats/archive_reader.h"
#include "formats/formats.h"
#include "identify/file_types.h"

namespace windrow {
namespace {

/// A ZIP is of this type if it has both members. The first match counts.
struct Package {
    std::string_view marker;
    std::string_view main_part;
    std::string_view type;
};

constexpr std::string_view opc = "[content_types].xml";

constexpr auto packages = std::to_array<Package>({
    {opc, "word/", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
    {opc, "xl/workbook.bin", "application/vnd.ms-excel.sheet.binary.macroenabled.12"},
    {opc, "xl/", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    {opc, "ppt/", "application/vnd.openxmlformats-officedocument.presentationml.presentation"},
    {opc, "visio/", "application/vnd.ms-visio.drawing"},
    {"_rels/.rels", "documents/1/", "application/vnd.ms-xpsdocument"},
    {"index/document.iwa", "index/masterslide", "application/vnd.apple.keynote"},
    {"index/document.iwa", "index/slide", "application/vnd.apple.keynote"},
    {"index/document.iwa", "index/", "application/vnd.apple.iwork"},
    {"index.apxl", "index.apxl", "application/vnd.apple.keynote"},
    {"index.xml", "buildversionhistory.plist", "application/vnd.apple.iwork"},
    {"index.xml", "quicklook/", "application/vnd.apple.iwork"},
    {"meta-inf/container.xml", "mimetype", "application/epub+zip"},
});

/// OpenDocument and EPUB state their type in a member.
std::string stated_type(ArchiveReader& reader) {
    constexpr size_t longest_type = 100;
    std::string text;
    try {
        for (std::string_view bytes; text.size() <= longest_type && !(bytes = reader.read()).empty();)
            text += bytes;
    } catch (const Trouble&) {
        return {};  // Reading it as a ZIP reports the damage.
    }
    const std::string type(trim(text));
    const bool well_formed = type.size() <= longest_type && std::all_of(type.begin(), type.end(), [](char c) {
                                 return c > ' ' && c <= '~';
                             });
    return well_formed && type.starts_with("application/") && kind_of_type(type) == Kind::document ? type
                                                                                                   : "";
}

}  // namespace

std::string refine_zip(const Content& content) {
    std::set<std::string_view> found;
    for (ArchiveReader reader(content, archive_read_support_format_zip); reader.next();) {
        const std::string name = to_lower(reader.raw_name());
        if (name == "mimetype") {
            if (std::string type = stated_type(reader); !type.empty()) return type;
        }
        for (const Package& package : packages) {
            if (name.starts_with(package.marker)) found.insert(package.marker);
            if (name.starts_with(package.main_part)) found.insert(package.main_part);
        }
    }
    for (const Package& package : packages) {
        if (found.contains(package.marker) && found.contains(package.main_part))
            return std::string(package.type);
    }
    return std::string(types::zip);
}

}  // namespace windrow
