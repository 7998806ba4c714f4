#include "extract/charset/converter.h"

#include <map>

#include "base/ascii.h"
#include "base/error.h"

namespace windrow::extract {
namespace {

using namespace std::string_view_literals;

/// Labels that ICU lacks, and those that writers put on text in a larger charset.
constexpr auto label_meanings = std::to_array<std::pair<const char*, const char*>>({
    {"US-ASCII", "windows-1252"},
    {"ISO-8859-1", "windows-1252"},
    {"ISO-8859-9", "windows-1254"},
    {"ISO-8859-11", "windows-874"},
    {"TIS-620", "windows-874"},
    {"GB2312", "GB18030"},
    {"GB_2312-80", "GB18030"},
    {"GBK", "GB18030"},
    {"x-gbk", "GB18030"},
    {"EUC-KR", "windows-949"},
    {"UHC", "windows-949"},
    {"CP949", "windows-949"},
    {"ISO-2022-JP", "ISO-2022-JP-2"},
    {"CP50220", "ISO-2022-JP-2"},
    {"CP50221", "ISO-2022-JP-2"},
    {"MAC-CYRILLIC", "x-mac-cyrillic"},
    {"MAC-CENTRALEUROPE", "x-mac-centraleurroman"},
});

std::string_view icu_name(const char* label) {
    UErrorCode error = U_ZERO_ERROR;
    const char* name = ucnv_getAlias(label, 0, &error);
    return name != nullptr ? name : "";
}

Charset look_up(const std::string& label) {
    std::string_view name = icu_name(label.c_str());
    for (const auto& [written, meant] : label_meanings) {
        if (ucnv_compareNames(label.c_str(), written) == 0 || (!name.empty() && name == icu_name(written))) {
            name = icu_name(meant);
            break;
        }
    }
    if (name.empty()) return {};
    UErrorCode error = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(std::string(name).c_str(), &error));
    if (U_FAILURE(error)) return {};
    switch (ucnv_getType(converter.getAlias())) {
        case UCNV_UTF8: return {};
        case UCNV_ISO_2022:
        case UCNV_HZ:
        case UCNV_UTF7: return {CharsetFamily::shifted, std::string(name)};
        default: break;
    }
    std::array<UChar, 8> probe{};
    ucnv_toUChars(converter.getAlias(), probe.data(), probe.size(), "Text", 4, &error);
    return {probe.data() == u"Text"sv ? CharsetFamily::legacy : CharsetFamily::wide, std::string(name)};
}

UConverter* open(const std::string& name) {
    UErrorCode error = U_ZERO_ERROR;
    UConverter* converter = ucnv_open(name.c_str(), &error);
    if (converter == nullptr) throw Error("ICU cannot read the charset " + name);
    return converter;
}

}  // namespace

Charset find_charset(std::string_view label) {
    if (label.empty() || label.size() > UCNV_MAX_CONVERTER_NAME_LENGTH) return {};
    thread_local std::map<std::string, Charset, std::less<>> known;
    if (const auto found = known.find(label); found != known.end()) return found->second;
    if (known.size() > 1000) known.clear();
    return known[std::string(label)] = look_up(std::string(trim(label)));
}

CharsetConverter::CharsetConverter(std::string_view name)
    : source_(open(std::string(name))), target_(open("UTF-8")) {}

void CharsetConverter::append(std::string_view bytes, bool last, std::string& out) {
    const char* in = bytes.empty() ? "" : bytes.data();
    const char* const in_end = in + bytes.size();
    UErrorCode error = U_ZERO_ERROR;
    do {
        const size_t used = out.size();
        out.resize(used + 2 * (in_end - in) + 16);
        char* to = out.data() + used;
        error = U_ZERO_ERROR;
        ucnv_convertEx(target_.getAlias(), source_.getAlias(), &to, out.data() + out.size(), &in, in_end,
                       pivot_.data(), &pivot_read_, &pivot_write_, pivot_.data() + pivot_.size(), 0,
                       static_cast<UBool>(last), &error);
        out.resize(to - out.data());
    } while (error == U_BUFFER_OVERFLOW_ERROR);
}

}  // namespace windrow::extract
