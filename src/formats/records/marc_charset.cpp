#include "formats/records/marc_charset.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <yaz/yaz-iconv.h>

#include <memory>
#include <optional>

#include "extract/charset/charset.h"
#include "formats/builtin/text/html_entities.h"
#include "formats/sdk/xml_scanner.h"

namespace windrow::formats {
namespace {

/// ICU, which extract/charset/charset.h rests on, does not know MARC-8.
std::optional<std::string> from_marc8(std::string_view bytes) {
    const std::unique_ptr<yaz_iconv_struct, int (*)(yaz_iconv_t)> converter(yaz_iconv_open("UTF-8", "MARC8"),
                                                                            yaz_iconv_close);
    constexpr auto failed = static_cast<size_t>(-1);
    std::string text(4 * bytes.size() + 8, '\0');
    char* in = const_cast<char*>(bytes.data());
    size_t in_left = bytes.size();
    char* out = text.data();
    size_t out_left = text.size();
    if (yaz_iconv(converter.get(), &in, &in_left, &out, &out_left) == failed ||
        yaz_iconv(converter.get(), nullptr, nullptr, &out, &out_left) == failed) {
        return std::nullopt;
    }
    text.resize(text.size() - out_left);
    return text;
}

/// MARC-8 writes a character that it lacks as "&#x20AC;", and conversions to Unicode often leave it so.
std::string without_references(std::string_view text) {
    std::string decoded;
    for (size_t at = 0; (at = text.find("&#")) != std::string_view::npos;) {
        decoded += text.substr(0, at);
        text.remove_prefix(at);
        size_t size = append_surrogate_pair(decoded, text);
        if (size == 0) {
            size = std::min(text.find_first_not_of("xX0123456789abcdefABCDEF", 2), text.size() - 1) + 1;
            if (text[size - 1] == ';') {
                append_without_references(decoded, text.substr(0, size), true);
            } else {
                decoded += text.substr(0, size = 2);
            }
        }
        text.remove_prefix(size);
    }
    return decoded += text;
}

}  // namespace

std::string marc_to_utf8(std::string_view bytes) {
    const bool is_marc8 = bytes.find('\x1B') != std::string_view::npos || !extract::is_utf8(bytes);
    const std::optional<std::string> converted = is_marc8 ? from_marc8(bytes) : std::nullopt;
    const std::string text = without_references(extract::to_utf8(converted ? *converted : bytes));
    std::string composed;
    icu::StringByteSink<std::string> out(&composed);
    UErrorCode error = U_ZERO_ERROR;
    icu::Normalizer2::getNFCInstance(error)->normalizeUTF8(0, text, out, nullptr, error);
    return composed;
}

}  // namespace windrow::formats
