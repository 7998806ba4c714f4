#include "extract/pages/routes.h"

#include <array>

#include "extract/identify/file_types.h"

namespace windrow::extract {
namespace {

struct Rule {
    /// A final * stands for any ending.
    std::string_view type;
    Route route;
};

/// The first that fits counts.
constexpr auto rules = std::to_array<Rule>({
    {"application/pdf", Route::pdf},
    {"application/vnd.ms-xpsdocument", Route::xps},
    {types::html, Route::html},
    {types::xhtml, Route::html},
    {types::mht, Route::web_archive},
    {"message/*", Route::mail},
    {"application/vnd.ms-outlook", Route::mail},

    {"application/epub+zip", Route::text_instead},
    {"application/onenote", Route::text_instead},
    {"application/postscript", Route::text_instead},
    {"application/vnd.ms-htmlhelp", Route::text_instead},
    {"application/x-hwp-v5", Route::text_instead},
    {"application/x-mobipocket-ebook", Route::text_instead},
    {"application/x-webarchive", Route::text_instead},
    {"image/vnd.djvu", Route::text_instead},
    {"image/vnd.dwg", Route::text_instead},

    {types::rtf, Route::office},
    {"application/encrypted", Route::office},
    {"application/msword", Route::office},
    {"application/vnd.apple.*", Route::office},
    {"application/vnd.corel-draw", Route::office},
    {"application/vnd.lotus-1-2-3", Route::office},
    {"application/vnd.ms-*", Route::office},
    {"application/vnd.oasis.opendocument.*", Route::office},
    {"application/vnd.openxmlformats-officedocument.*", Route::office},
    {"application/vnd.quark.quarkxpress", Route::office},
    {"application/vnd.sun.xml.*", Route::office},
    {"application/vnd.visio", Route::office},
    {"application/vnd.wordperfect", Route::office},
    {"application/x-classic-mac-document", Route::office},
    {"application/x-mswrite", Route::office},
    {"application/x-powerpoint-legacy", Route::office},
    {"application/x-quattro-pro", Route::office},
    {"application/x-staroffice", Route::office},
    {"image/cgm", Route::office},
    {"image/emf", Route::office},
    {"image/svg+xml", Route::office},
    {"image/vnd.dxf", Route::office},
    {"image/wmf", Route::office},
    {"image/x-cmx", Route::office},
    {"image/x-pict", Route::office},
    {"image/x-wpg", Route::office},

    {"image/*", Route::picture},
});

}  // namespace

Route route_of(const Item& item) {
    if (item.kind == Kind::container || item.kind == Kind::other) return Route::none;
    for (const Rule& rule : rules) {
        if (type_fits(item.type, rule.type)) return rule.route;
    }
    return Route::text;
}

}  // namespace windrow::extract
