#include "formats/ole/smart_art.h"

#include "extract/charset/charset.h"
#include "formats/builtin/archives/zip_directory.h"
#include "formats/builtin/text/html_tokenizer.h"

namespace windrow::formats::ole {
namespace {

/// The text of DrawingML's paragraphs. It needs only tags and references, so HTML's tokenizer serves.
struct Paragraphs : HtmlTokenizer::Handler {
    std::string lines;
    bool in_text = false;
    bool has_equation = false;

    void text(std::string_view text) override {
        if (in_text) lines += text;
    }
    bool wants_attributes(std::string_view /*tag_name*/) override { return false; }
    void tag(const HtmlTag& tag) override {
        const std::string_view name = tag.name;
        in_text = (name == "a:t" || name == "m:t") && !tag.is_end && !tag.closes_itself;
        has_equation = has_equation || name == "m:omath";
        if (name == "a:p" || name == "a:br") lines += '\n';
        // Each part of a fraction, root and so on is an element of its own.
        const bool is_part =
            name.starts_with("m:") && name != "m:t" && name != "m:r" && tag.is_end && !name.ends_with("pr");
        if (is_part && !lines.ends_with(' ')) lines += ' ';
    }
};

}  // namespace

std::string smart_art_text(std::string_view zip, Findings& findings) {
    constexpr size_t largest_part = size_t{64} << 20;
    const Content content(zip);
    const ZipDirectory directory(content);
    std::string lines;
    size_t size = 0;
    for (const ZipMember& member : directory.members()) {
        const bool is_diagram = member.name.starts_with("drs/diagrams/data");
        if (!is_diagram && member.name != "drs/shapexml.xml") continue;
        Paragraphs paragraphs;
        HtmlTokenizer tokenizer(paragraphs);
        const Outcome outcome = directory.read(member, [&](std::string_view bytes) {
            if ((size += bytes.size()) > largest_part) throw Trouble(Status::limit, "a shape is over 64 MiB");
            tokenizer.feed(bytes);
        });
        tokenizer.finish();
        if (!is_diagram && !paragraphs.has_equation) continue;
        if (!outcome.ok()) findings.note({Status::corrupt, "one of its diagrams is damaged"});
        lines += extract::to_utf8(paragraphs.lines);
    }
    return lines;
}

}  // namespace windrow::formats::ole
