#include <array>

#include "formats/ole/formats.h"

namespace windrow::formats::ole {
namespace {

struct Marker {
    std::string_view name;
    std::string_view type;
};

constexpr std::string_view outlook_type = "application/vnd.ms-outlook";
constexpr std::string_view works_type = "application/vnd.ms-works";
constexpr std::string_view old_powerpoint_type = "application/x-powerpoint-legacy";
constexpr std::string_view star_office_type = "application/x-staroffice";

/// The first match counts.
constexpr auto markers = std::to_array<Marker>({
    {"EncryptedPackage", encrypted_type},
    {"\tDRMContent", encrypted_type},
    {"WordDocument", word_type},
    {"Workbook", excel_type},
    {"Book", excel_type},
    // A file saved for both PowerPoint 95 and 97 is read as the newer one.
    {"PP97_DUALSTORAGE", powerpoint_type},
    {"PersistentStorage Directory", old_powerpoint_type},
    {"PowerPoint Document", powerpoint_type},
    {"PP40", old_powerpoint_type},
    {"__properties_version1.0", outlook_type},
    {"__nameid_version1.0", outlook_type},
    {"VisioDocument", "application/vnd.visio"},
    {"Quill", "application/vnd.ms-publisher"},
    {"MatOST", works_type},
    {"MN0", works_type},
    {"NativeContent_MAIN", "application/x-quattro-pro"},
    {"PerfectOffice_MAIN", "application/vnd.wordperfect"},
    {"StarWriterDocument", star_office_type},
    {"StarCalcDocument", star_office_type},
    {"StarDrawDocument", star_office_type},
    {"StarDrawDocument3", star_office_type},
    {"StarMathDocument", star_office_type},
});

}  // namespace

std::string_view type_of_storage(const Storage& storage) {
    for (const Marker& marker : markers) {
        if (storage.has(marker.name)) return marker.type;
    }
    // Many programs call their one stream CONTENTS.
    if (storage.head("CONTENTS", 4) == "CHNK") return works_type;
    return generic_type;
}

}  // namespace windrow::formats::ole
