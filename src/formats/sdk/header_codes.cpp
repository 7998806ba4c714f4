#include "formats/sdk/header_codes.h"

#include <algorithm>

#include "base/ascii.h"

namespace windrow::formats {

std::string without_header_codes(std::string_view header) {
    constexpr size_t colour_size = 6;
    std::string text;
    for (size_t at = 0; at < header.size(); ++at) {
        if (header[at] != '&' || at + 1 == header.size() || !is_ascii(header[at + 1])) {
            text += header[at];
            continue;
        }
        const char code = header[++at];
        const auto skip_while = [&](size_t most, auto test) {
            for (; most > 0 && at + 1 < header.size() && test(header[at + 1]); --most) ++at;
        };
        if (code != '"' && !is_alphanumeric(code)) text += code;
        if (code == '"') at = std::min(header.find('"', at + 1), header.size());
        if (code == 'K') skip_while(colour_size, is_ascii);
        if (is_digit(code)) skip_while(2, is_digit);
        // Sections and inserted values part words; changes of type do not.
        if (is_letter(code) && std::string_view("BIUESXYOHK").find(code) == std::string_view::npos)
            text += ' ';
    }
    return text;
}

}  // namespace windrow::formats
