#include "formats/registry.h"

#include <array>
#include <clocale>

#include "base/error.h"
#include "formats/formats.h"
#include "identify/file_types.h"

namespace windrow {
namespace {

struct Format {
    std::string_view type;
    Parse parse;
};

// clang-format off
constexpr auto formats = std::to_array<Format>({
    {types::text, parse_plain_text},
    {types::html, parse_html},
    {types::xhtml, parse_html},
    {types::mail, parse_eml},
    {types::mbox, parse_mbox},
    {types::zip, parse_zip},
    {types::tar, parse_tar},
    {types::gzip, parse_compressed},
    {types::bzip2, parse_compressed},
    {types::xz, parse_compressed},
    {types::zstd, parse_compressed},
});
// clang-format on

}  // namespace

void start_formats() {
    // libarchive gives names in the locale's charset, and drops those that do not fit it.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) throw Error("this system lacks the locale C.UTF-8");
}

Parse find_format(std::string_view type) {
    for (const Format& format : formats) {
        if (format.type == type) return format.parse;
    }
    return nullptr;
}

}  // namespace windrow
