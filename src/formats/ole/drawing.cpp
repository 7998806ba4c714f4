#include "formats/ole/drawing.h"

#include "formats/ole/binary.h"
#include "formats/ole/loose_text.h"
#include "formats/ole/moniker.h"
#include "formats/ole/smart_art.h"

namespace windrow::formats::ole {
namespace {

enum Property : uint16_t {
    word_art = 0x00C0,
    picture_name = 0x0105,
    picture_options,
    alt_text = 0x0381,
    hyperlink,
    tooltip = 0x038D,
    table_options = 0x039F,
    xml_package = 0x03A9,
    group_options = 0x03BF,
};

constexpr size_t entry_size = 6;

/// Some writers leave an array's own header out of its size.
uint64_t true_size(std::string_view data, uint64_t size) {
    if (size == 0 || data.size() < entry_size) return size;
    const auto element_size = at<uint16_t>(data, 4);
    const uint64_t array_size = uint64_t{at<uint16_t>(data, 0)} * (element_size == 0xFFF0 ? 4 : element_size);
    return array_size == size ? size + entry_size : size;
}

}  // namespace

ShapeProperties::ShapeProperties(RecordHeader header, std::string_view data, Findings& findings) {
    constexpr uint16_t has_data = 0x8000;
    constexpr uint32_t hidden = 0x00020002;
    constexpr uint32_t names_a_file = 3;
    const size_t count = std::min<size_t>(header.instance(), data.size() / entry_size);
    uint64_t offset = count * entry_size;
    std::string name;
    bool is_linked = false;
    for (size_t number = 0; number < count; ++number) {
        const auto code = at<uint16_t>(data, number * entry_size);
        const unsigned id = code & 0x3FFFU;
        const auto value = at<uint32_t>(data, number * entry_size + 2);
        if (id == group_options) is_hidden = (value & hidden) == hidden;
        if (id == table_options) is_table = (value & 1) != 0;
        if (id == picture_options) is_linked = (value & names_a_file) != 0;
        if ((code & has_data) == 0 || offset >= data.size() || value == 0) continue;
        const std::string_view bytes = data.substr(offset, value);
        if (id == word_art || id == alt_text || id == tooltip) {
            text.append(before_zero(from_utf16(bytes))).append("\n");
        } else if (id == picture_name) {
            name = before_zero(from_utf16(bytes));
        } else if (id == hyperlink) {
            text.append(text_or_strings(bytes, [&] { return hyperlink_target(bytes); })).append("\n");
        } else if (id == xml_package) {
            findings.attempt([&] { text.append(smart_art_text(bytes, findings)).append("\n"); });
        } else {
            offset += true_size(data.substr(offset), value) - value;
        }
        offset += value;
    }
    if (is_linked) text.append(name).append("\n");
}

std::string shape_text(std::string_view records, Findings& findings) {
    std::string text;
    for (ByteReader reader(records); reader.rest().size() >= sizeof(RecordHeader);) {
        const auto header = reader.fixed<RecordHeader>();
        if (header.is_container()) continue;
        if (header.size > reader.rest().size()) break;
        const std::string_view data = reader.take(header.size);
        if (header.has_shape_properties()) text += ShapeProperties(header, data, findings).text;
    }
    return text;
}

}  // namespace windrow::formats::ole
