// Forms and their controls, as in [MS-OFORMS]. A control's record has a mask of the properties that it holds,
// and a size that must be their sum. That tells a record from other bytes, so no table of controls is needed.
#include "formats/ole/forms.h"

#include <array>
#include <optional>
#include <vector>

#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

struct Layout {
    uint8_t version;
    /// A character for each bit of the mask. A digit is the size of a number, `s` is a string, `l` is a list
    /// of strings, `p` is a pair of numbers, which lies among the strings, and `-` is never set.
    std::string_view properties;
};

constexpr auto layouts = std::to_array<Layout>({
    {2, "444s4p12202"},                        // A button.
    {2, "444s4p1422222"},                      // A label.
    {2, "44441111p2422222111-11ss444222-0s"},  // A text box, list, check box, option or toggle.
    {2, "444-pl1-440440-l-l404l4l2"},          // A strip of tabs.
    {4, "-444--4111ppp4-2114s22410144"},       // A form, frame or page.
    {0, "ss444422p2-ssss"},                    // The place of a control in its form.
});

constexpr uint32_t narrow = 0x80000000;

size_t aligned(size_t offset, size_t unit) {
    return (offset + unit - 1) / unit * unit;
}

/// Adds the string at the start of `bytes`, whose size and width are in `code`. Returns the size.
size_t add_string(std::string_view bytes, uint32_t code, std::string& text) {
    const std::string_view characters = bytes.substr(0, code & ~narrow);
    text.append((code & narrow) != 0 ? from_narrow_utf16(characters) : from_utf16(characters)).append("\n");
    return characters.size();
}

void add_list(std::string_view list, std::string& text) {
    while (list.size() >= 4) {
        const auto code = at<uint32_t>(list, 0);  // It counts characters.
        const size_t size = add_string(list.substr(4), (code & narrow) != 0 ? code : 2 * code, text);
        list.remove_prefix(std::min(list.size(), 4 + aligned(size, 4)));
    }
}

/// `record` starts with the mask. None unless it fits the layout.
std::optional<std::string> read_control(std::string_view record, std::string_view properties) {
    struct Text {
        char kind;
        uint32_t code;
        /// From the end of the numbers.
        size_t offset;
    };
    size_t numbers_end = properties.size() > 32 ? 8 : 4;
    if (record.size() < numbers_end) return std::nullopt;
    const uint64_t mask = numbers_end == 8 ? at<uint64_t>(record, 0) : at<uint32_t>(record, 0);
    if (mask >> properties.size() != 0) return std::nullopt;
    std::vector<Text> texts;
    size_t extra_size = 0;
    for (size_t bit = 0; bit < properties.size(); ++bit) {
        const char kind = properties[bit];
        if ((mask >> bit & 1) == 0 || kind == '0') continue;
        if (kind == '-') return std::nullopt;
        if (kind == 'p') {
            extra_size += 8;
            continue;
        }
        const bool is_text = kind == 's' || kind == 'l';
        const size_t size = is_text ? 4 : kind - '0';
        numbers_end = aligned(numbers_end, size) + size;
        if (numbers_end > record.size()) return std::nullopt;
        if (!is_text) continue;
        texts.push_back({kind, at<uint32_t>(record, numbers_end - size), extra_size});
        extra_size += aligned(texts.back().code & ~narrow, 4);
    }
    numbers_end = aligned(numbers_end, 4);
    if (texts.empty() || numbers_end + extra_size != record.size()) return std::nullopt;
    std::string lines;
    for (const Text& text : texts) {
        const std::string_view bytes = record.substr(numbers_end + text.offset);
        if (text.kind == 'l') {
            add_list(bytes.substr(0, text.code), lines);
        } else {
            add_string(bytes, text.code, lines);
        }
    }
    return lines;
}

}  // namespace

std::string form_text(std::string_view stream) {
    constexpr size_t header_size = 4;
    std::string lines;
    for (size_t offset = 0; (offset = stream.find('\0', offset)) != stream.npos; ++offset) {
        if (stream.size() - offset < header_size) break;
        const std::string_view record = stream.substr(offset + header_size, at<uint16_t>(stream, offset + 2));
        for (const Layout& layout : layouts) {
            if (layout.version != at<uint8_t>(stream, offset + 1)) continue;
            if (const auto text = read_control(record, layout.properties)) {
                lines += *text;
                offset += header_size + record.size() - 1;
                break;
            }
        }
    }
    return lines;
}

}  // namespace windrow::formats::ole
