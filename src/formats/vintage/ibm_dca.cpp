// IBM's revisable-form text, as DisplayWrite wrote it: a run of structured fields, some of which hold EBCDIC.
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "formats/vintage/formats.h"

namespace windrow::formats {
namespace {

constexpr char space = 0x40;
constexpr char line_feed = 0x25;

/// Drops the controls, except that those which move to another line or column become white space.
std::string without_controls(std::string_view text) {
    constexpr char long_control = 0x2B;
    constexpr std::string_view line_ends = "\x06\x0C\x0D\x15\x25\x33\x3A";
    constexpr std::string_view gaps = "\x05\x39\x41\xE1";
    constexpr char soft_hyphen = '\xCA';
    // The controls that start and end the formatting of a line or a paragraph are of this class.
    constexpr char layout_class = '\xD4';
    std::string plain;
    for (size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == long_control && at + 2 < text.size()) {
            if (text[at + 1] == layout_class && !plain.ends_with(space)) plain += space;
            at += 1 + static_cast<uint8_t>(text[at + 2]);
        } else if (byte == soft_hyphen) {
            if (at + 1 < text.size() && line_ends.find(text[at + 1]) != std::string_view::npos) ++at;
        } else if (line_ends.find(byte) != std::string_view::npos) {
            plain += line_feed;
        } else if (gaps.find(byte) != std::string_view::npos) {
            plain += space;
        } else if (static_cast<uint8_t>(byte) >= space) {
            plain += byte;
        }
    }
    return plain;
}

}  // namespace

void parse_ibm_dca(const Input& input, Sink& sink) {
    constexpr size_t header_size = 5;
    constexpr char text_class = '\xE8';
    std::string buffer;
    uint64_t at = 0;
    while (at + header_size <= input.content.size()) {
        const size_t size = __builtin_bswap16(load<uint16_t>(input.content.read(at, 2, buffer).data()));
        if (size < header_size) break;
        const std::string_view field = input.content.read(at, size, buffer);
        if (field[2] == text_class)
            sink.value(Field::body, extract::to_utf8(without_controls(field.substr(header_size)), "ibm500"));
        at += size;
    }
    // DOS marks the end of a file with one more byte, and pads it with that or with zeros.
    const std::string_view rest = input.content.read(at, Content::chunk_size, buffer);
    if (at > input.content.size() ||
        rest.find_first_not_of(std::string_view("\x1A\0", 2)) != std::string_view::npos)
        throw Trouble(Status::partial, "it is cut short or damaged");
}

}  // namespace windrow::formats
