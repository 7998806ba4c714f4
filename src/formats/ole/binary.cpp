#include "formats/ole/binary.h"

#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats::ole {

std::string from_narrow_utf16(std::string_view bytes) {
    if (std::all_of(bytes.begin(), bytes.end(), is_ascii)) return std::string(bytes);
    return extract::from_code_page(bytes, 1252);
}

}  // namespace windrow::formats::ole
