#include "formats/ole/loose_text.h"

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats::ole {

namespace {

/// Numbers often pass for a few letters outside ASCII, so it takes more of those.
bool has_word(std::string_view run) {
    size_t ascii = 0;
    size_t letters = 0;
    for (const char c : run) {
        ascii = is_letter(c) ? ascii + 1 : 0;
        letters += is_alphanumeric(c) || !is_ascii(c) ? 1 : 0;
        if (ascii == 3 || letters == 6) return true;
    }
    return false;
}

}  // namespace

std::string readable_strings(std::string_view bytes) {
    TextSink sink;
    give_readable_strings({Content(bytes), {}}, sink);
    return std::move(sink.lines);
}

std::string narrow_strings(std::string_view bytes, unsigned code_page) {
    // 0xFF is a letter in some code pages, but two in a row are the number -1.
    const auto is_text = [&](size_t at) {
        if (bytes[at] != '\xFF') return static_cast<unsigned char>(bytes[at]) >= ' ' && bytes[at] != '\x7F';
        return at > 0 && !is_ascii(bytes[at - 1]) && bytes.substr(at - 1, 3).find("\xFF\xFF") == bytes.npos;
    };
    std::string lines;
    for (size_t begin = 0, end = 0; begin < bytes.size(); begin = ++end) {
        while (end < bytes.size() && is_text(end)) ++end;
        const std::string_view run = bytes.substr(begin, end - begin);
        if (has_word(run)) lines.append(run).append("\n");
    }
    return extract::from_code_page(lines, code_page);
}

}  // namespace windrow::formats::ole
