#include "formats/records/marc_charset.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <yaz/yaz-iconv.h>

#include <memory>
#include <optional>

#include "extract/charset/charset.h"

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

}  // namespace

std::string marc_to_utf8(std::string_view bytes) {
    const bool is_marc8 = bytes.find('\x1B') != std::string_view::npos || !extract::is_utf8(bytes);
    const std::optional<std::string> converted = is_marc8 ? from_marc8(bytes) : std::nullopt;
    const std::string text = extract::to_utf8(converted ? *converted : bytes);
    std::string composed;
    icu::StringByteSink<std::string> out(&composed);
    UErrorCode error = U_ZERO_ERROR;
    icu::Normalizer2::getNFCInstance(error)->normalizeUTF8(0, text, out, nullptr, error);
    return composed;
}

}  // namespace windrow::formats
