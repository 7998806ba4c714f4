#include "formats/chm/sitemap.h"

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/builtin/text/html_tokenizer.h"

namespace windrow::formats {
namespace {

struct EntryFinder : HtmlTokenizer::Handler {
    std::string lines;

    void text(std::string_view /*text*/) override {}
    bool wants_attributes(std::string_view tag_name) override { return tag_name == "param"; }
    void tag(const HtmlTag& tag) override {
        const std::string name = to_lower(tag.attribute("name"));
        if (name == "name" || name == "keyword" || name == "see also" || name == "comment")
            lines.append(tag.attribute("value")).append("\n");
    }
};

}  // namespace

bool is_sitemap(std::string_view path) {
    const std::string lower = to_lower(path);
    return lower.ends_with(".hhc") || lower.ends_with(".hhk");
}

std::string entries_of_sitemap(std::string_view bytes) {
    EntryFinder finder;
    HtmlTokenizer tokenizer(finder);
    tokenizer.feed(extract::to_utf8(bytes));
    tokenizer.finish();
    return std::move(finder.lines);
}

}  // namespace windrow::formats
