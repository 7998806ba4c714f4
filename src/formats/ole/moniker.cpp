// Monikers and hyperlinks, as in [MS-OSHARED].
#include "formats/ole/moniker.h"

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view url_class = "\xE0\xC9\xEA\x79\xF9\xBA\xCE\x11\x8C\x82\0\xAA\0\x4B\xA9\x0B"sv;
constexpr std::string_view file_class = "\3\3\0\0\0\0\0\0\xC0\0\0\0\0\0\0\x46"sv;
constexpr std::string_view item_class = "\4\3\0\0\0\0\0\0\xC0\0\0\0\0\0\0\x46"sv;

std::string_view take_sized(ByteReader& reader, uint64_t unit = 1) {
    return reader.take(unit * reader.fixed<uint32_t>());
}

std::string take_wide(ByteReader& reader, uint64_t unit) {
    return std::string(before_zero(from_utf16(take_sized(reader, unit))));
}

std::string take_path(ByteReader& reader) {
    reader.take(2);
    const std::string_view narrow = before_zero(take_sized(reader));
    // Unicode follows only if the code page cannot spell the path.
    constexpr size_t gap = 24;
    if (reader.rest().size() < gap + 4) return extract::to_utf8(narrow);
    reader.take(gap);
    const std::string_view wide = take_sized(reader);
    return wide.empty() ? extract::to_utf8(narrow) : from_utf16(from(wide, 6));
}

std::string take_item(ByteReader& reader) {
    take_sized(reader);  // Its delimiter.
    const std::string_view item = take_sized(reader);
    const size_t narrow_end = before_zero(item).size() + 1;
    return narrow_end < item.size() ? from_utf16(item.substr(narrow_end))
                                    : extract::to_utf8(before_zero(item));
}

/// Empty for a kind of moniker that has no text of its own.
std::string take_moniker(ByteReader& reader) {
    const std::string_view class_id = reader.take(url_class.size());
    if (class_id == url_class) return take_wide(reader, 1);
    if (class_id == file_class) return take_path(reader);
    return class_id == item_class ? take_item(reader) : "";
}

}  // namespace

std::string moniker_text(std::string_view bytes) {
    std::string text;
    for (ByteReader reader(bytes); !reader.done();) {
        const std::string_view rest = reader.rest();
        if (rest.starts_with(url_class) || rest.starts_with(file_class) || rest.starts_with(item_class)) {
            text.append(take_moniker(reader)).append("\n");
        } else {
            reader.take(1);
        }
    }
    return text;
}

std::string hyperlink_target(std::string_view link) {
    enum Flag : uint16_t { has_target = 0x1, has_label = 0x10, has_frame = 0x80, target_is_text = 0x100 };
    ByteReader reader(from(link, 20));
    const auto options = reader.fixed<uint32_t>();
    // The label repeats the text that is shown.
    if ((options & has_label) != 0) take_wide(reader, 2);
    if ((options & has_frame) != 0) take_wide(reader, 2);
    if ((options & has_target) == 0) return {};
    return (options & target_is_text) != 0 ? take_wide(reader, 2) : take_moniker(reader);
}

}  // namespace windrow::formats::ole
