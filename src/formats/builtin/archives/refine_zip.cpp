#include <array>

#include "base/ascii.h"
#include "extract/identify/chat_types.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/builtin/formats.h"
#include "model/chat_export.h"

namespace windrow::formats {
namespace {

/// A ZIP is of this type if it has members whose names start in both ways. The first match counts.
struct Package {
    std::string_view marker;
    std::string_view main_part;
    std::string_view type;
};

constexpr std::string_view content_types = "[content_types].xml";
constexpr std::string_view docx = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
constexpr std::string_view xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
constexpr std::string_view pptx = "application/vnd.openxmlformats-officedocument.presentationml.presentation";
constexpr std::string_view olm = "application/x-outlook-olm";

constexpr auto packages = std::to_array<Package>({
    {content_types, "word/", docx},
    {content_types, "xl/workbook.bin", "application/vnd.ms-excel.sheet.binary.macroenabled.12"},
    {content_types, "xl/", xlsx},
    {content_types, "ppt/", pptx},
    {content_types, "visio/", "application/vnd.ms-visio.drawing"},
    {"_rels/.rels", "documents/1/", "application/vnd.ms-xpsdocument"},
    {"index/document.iwa", "index/masterslide", "application/vnd.apple.keynote"},
    {"index/document.iwa", "index/slide", "application/vnd.apple.keynote"},
    {"index/document.iwa", "index/", "application/vnd.apple.iwork"},
    {"index.zip", "metadata/buildversionhistory.plist", "application/vnd.apple.iwork"},
    {"index.apxl", "index.apxl", "application/vnd.apple.keynote"},
    {"index.xml", "buildversionhistory.plist", "application/vnd.apple.iwork"},
    {"index.xml", "quicklook/", "application/vnd.apple.iwork"},
    {"meta-inf/container.xml", "mimetype", "application/epub+zip"},
    {"categories.xml", "accounts/", olm},
    {"categories.xml", "local/", olm},
});

/// Many writers put the list of content types last, where a file that is cut short loses it.
constexpr auto remains = std::to_array<Package>({
    {"word/document", "word/", docx},
    {"xl/worksheets/", "xl/", xlsx},
    {"ppt/slides/", "ppt/", pptx},
});

/// Whoever parses the file reports any damage.
std::string first_bytes(const ZipDirectory& zip, const ZipMember& member, size_t enough) {
    struct Enough {};
    std::string text;
    try {
        zip.read(member, [&](std::string_view bytes) {
            text += bytes;
            if (text.size() > enough) throw Enough();
        });
    } catch (const Enough&) {
        text.resize(enough);
    }
    return text;
}

/// Enough of a small member to tell a type by, in lower case.
std::string head_of(const ZipDirectory& zip, const ZipMember& member) {
    return to_lower(first_bytes(zip, member, size_t{1} << 20));
}

/// Only a few members are opened, so that other archives cost no more.
bool holds_chats(const ZipDirectory& zip, const std::vector<std::string>& names) {
    constexpr size_t most_opened = 16;
    constexpr size_t head_size = size_t{64} << 10;
    for (size_t place = 0, opened = 0; place < names.size() && opened < most_opened; ++place) {
        if (!extract::is_named_as_chat(names[place])) continue;
        ++opened;
        const std::string head = first_bytes(zip, zip.members()[place], head_size);
        const std::string_view type = extract::identify(Content(head));
        if (extract::module_of_type(type) == extract::module_of_type(chat_types::archive)) return true;
        if (type == extract::types::json && names[place] == "rsmf_manifest.json") return true;
    }
    return false;
}

/// The name if it is that of a document's type; else empty.
std::string checked(std::string_view type) {
    constexpr size_t longest_type = 100;
    const bool well_formed =
        type.size() <= longest_type && type.starts_with("application/") &&
        std::all_of(type.begin(), type.end(), [](char c) { return c > ' ' && c <= '~'; });
    return well_formed && extract::kind_of_type(type) == Kind::document ? std::string(type) : "";
}

/// The quoted attribute value that holds `word`.
std::string_view value_with(std::string_view xml, std::string_view word) {
    const size_t at = xml.find(word);
    if (at == std::string_view::npos) return {};
    const size_t begin = xml.find_last_of("\"'", at) + 1;
    return xml.substr(begin, xml.find_first_of("\"'", at) - begin);
}

/// The type of an Office package follows from that of its main part.
std::string type_by_main_part(std::string_view list) {
    if (!value_with(list, "xps-fixeddocumentsequence+xml").empty()) return "application/vnd.ms-xpsdocument";
    const std::string_view main = value_with(list, ".main+xml");
    const size_t macros = main.find(".macroenabled");
    if (macros != std::string_view::npos)
        return checked(std::string(main.substr(0, macros)) + ".macroenabled.12");
    return checked(main.substr(0, main.rfind(".main")));
}

std::string stated_type(const ZipDirectory& zip, const ZipMember& member, std::string_view name) {
    if (name == "mimetype") return checked(trim(head_of(zip, member)));
    if (name.find("/com.microsoft.__messages/") != name.npos && !member.is_encrypted) return std::string(olm);
    if (name == content_types) return type_by_main_part(head_of(zip, member));
    if (name != "meta-inf/manifest.xml") return {};
    // OpenOffice 1 states its type only here.
    const std::string manifest = head_of(zip, member);
    const std::string_view type = value_with(manifest, "/vnd.oasis.opendocument.");
    return checked(type.empty() ? value_with(manifest, "/vnd.sun.xml.") : type);
}

std::string_view type_by_names(const std::vector<std::string>& names, std::span<const Package> candidates) {
    const auto has = [&](std::string_view start) {
        return std::any_of(names.begin(), names.end(),
                           [&](const std::string& name) { return name.starts_with(start); });
    };
    for (const Package& package : candidates) {
        if (has(package.marker) && has(package.main_part)) return package.type;
    }
    return extract::types::zip;
}

}  // namespace

std::string refine_zip(const Content& content) try {
    const ZipDirectory zip(content);
    std::vector<std::string> names;
    for (const ZipMember& member : zip.members()) {
        names.push_back(to_lower(member.name));
        std::replace(names.back().begin(), names.back().end(), '\\', '/');
        if (std::string type = stated_type(zip, member, names.back()); !type.empty()) return type;
    }
    const std::string_view type = type_by_names(names, packages);
    // Only iWork encrypts members. Any other package with such members is an archive of its parts.
    const bool is_locked = std::any_of(zip.members().begin(), zip.members().end(),
                                       [](const ZipMember& member) { return member.is_encrypted; });
    if (is_locked && !type.starts_with("application/vnd.apple.")) return std::string(extract::types::zip);
    if (type == extract::types::zip && zip.is_whole() && holds_chats(zip, names))
        return std::string(chat_types::archive);
    return std::string(type == extract::types::zip && !zip.is_whole() ? type_by_names(names, remains) : type);
} catch (const Trouble&) {
    return std::string(extract::types::zip);
}

}  // namespace windrow::formats
