#include "formats/tables/dbf_charset.h"

#include <algorithm>
#include <vector>

namespace windrow::formats {

std::string_view charset_of_driver(uint8_t driver) {
    static const std::vector<std::pair<std::string_view, std::vector<uint8_t>>> charsets = {
        {"cp437", {0x01, 0x09, 0x0B, 0x0D, 0x0F, 0x11, 0x15, 0x18, 0x19, 0x1B}},
        {"cp737", {0x6A, 0x86}},
        {"cp850", {0x02, 0x0A, 0x0E, 0x10, 0x12, 0x14, 0x16, 0x1A, 0x1D, 0x25, 0x37}},
        {"cp852", {0x1F, 0x22, 0x23, 0x40, 0x64, 0x87}},
        {"cp857", {0x6B, 0x88}},
        {"cp860", {0x24}},
        {"cp861", {0x67}},
        {"cp863", {0x1C, 0x6C}},
        {"cp865", {0x08, 0x17, 0x66}},
        {"cp866", {0x26, 0x65}},
        {"macintosh", {0x04}},
        {"x-mac-cyrillic", {0x96}},
        {"x-mac-centraleurroman", {0x97}},
        {"x-mac-greek", {0x98}},
        {"windows-874", {0x50, 0x7C}},
        {"windows-932", {0x13, 0x7B}},
        {"windows-936", {0x4D, 0x7A}},
        {"windows-949", {0x4E, 0x79}},
        {"windows-950", {0x4F, 0x78}},
        {"windows-1250", {0xC8}},
        {"windows-1251", {0xC9}},
        {"windows-1252", {0x03, 0x58, 0x59}},
        {"windows-1253", {0xCB}},
        {"windows-1254", {0xCA}},
        {"windows-1255", {0x7D}},
        {"windows-1256", {0x7E}},
        {"windows-1257", {0xCC}}};
    for (const auto& [charset, drivers] : charsets) {
        if (std::ranges::find(drivers, driver) != drivers.end()) return charset;
    }
    return {};
}

}  // namespace windrow::formats
