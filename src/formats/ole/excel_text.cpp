#include "formats/ole/excel_text.h"

#include <bit>

#include "base/ascii.h"
#include "formats/ole/binary.h"
#include "formats/ole/drawing.h"
#include "formats/ole/excel_formula.h"
#include "formats/ole/loose_text.h"
#include "formats/ole/moniker.h"
#include "formats/ole/pictures.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats::ole {
namespace {

/// A digit in a name is the first version that has that record.
// clang-format off
enum Record : uint16_t {
    header = 0x14, footer = 0x15, defined_name = 0x18, note = 0x1C, array_2 = 0x21, source_range = 0x51,
    source_name = 0x52, object = 0x5D, picture = 0x7F, scenario = 0xAF, pivot_field = 0xC7,
    pivot_number = 0xC9, string_piece = 0xCD, background = 0xE9, drawing = 0xEC, revision_header = 0x138,
    condition = 0x1B1, text_object = 0x1B6, hyperlink = 0x1B8, validation = 0x1BE, defined_name_3 = 0x218,
    array_3 = 0x221, shared_formula = 0x4BC, tooltip = 0x800, web_page = 0x801, connection_piece = 0x804,
    text_query = 0x805, live_data = 0x813, connection = 0x876, name_comment = 0x894, more_headers = 0x89C,
    chart_text = 0x100D,
};
// clang-format on

/// The titles and texts of a validation's prompt and error, and any list of values that it allows.
std::string validation_text(BiffReader& in) {
    std::string text;
    in.skip(4);
    for (int left = 4; left > 0; --left) text.append(before_zero(in.long_string())).append("\n");
    // Zeros stand between the values.
    return in.done() ? text : text + formula_strings(in, in.number(4) & 0xFFFF);
}

std::string condition_text(BiffReader& in) {
    in.skip(2);
    const uint64_t first = in.number(2);
    const uint64_t second = in.number(2);
    // The formulas come last, after a format of varying size.
    in.skip(in.left() - first - second);
    const std::string text = formula_strings(in, first);
    return text + formula_strings(in, second);
}

/// A name and the strings in what it stands for.
std::string name_text(BiffReader& in) {
    constexpr uint16_t built_in = 0x20;
    const std::string_view data = in.data();
    const bool is_built_in = in.version() > 2 && (at<uint16_t>(data, 0) & built_in) != 0;
    in.skip(in.version() >= 5 ? 14 : in.version() > 2 ? 6 : 5);
    const std::string name = in.characters(at<uint8_t>(data, 3));
    const size_t size = in.version() > 2 ? at<uint16_t>(data, 4) : at<uint8_t>(data, 4);
    return (is_built_in || name.starts_with("_xl") ? "" : name) + "\n" + formula_strings(in, size);
}

/// Before Excel 97 an object's record holds its text.
std::string old_object_text(BiffReader& in) {
    enum Kind : uint8_t { text_box = 6, button, first_control = 11 };
    const std::string_view data = in.data();
    const auto kind = at<uint16_t>(data, 4);
    if (kind >= first_control) return narrow_strings(from(data, 34), in.code_page());
    if (kind != text_box && kind != button) return {};
    const bool is_5 = in.version() == 5;
    size_t offset = is_5 ? 70 : 62;
    if (is_5 && at<uint16_t>(data, 30) > 0) offset += 1 + at<uint8_t>(data, offset);
    offset += offset % 2 + at<uint16_t>(data, 26);
    in.skip(offset + (is_5 ? 0 : offset % 2));
    return in.characters(at<uint16_t>(data, is_5 ? 44 : 40));
}

void give_old_picture(BiffReader& in, Findings& findings) {
    enum Format : uint8_t { metafile = 2, bitmap = 9 };
    constexpr uint64_t macintosh = 2;
    const uint64_t format = in.number(2);
    const uint64_t system = in.number(2);
    in.skip(4);
    const std::string bytes = in.rest();
    if (format == bitmap) give_dib(bytes, findings);
    if (format == metafile) (system == macintosh ? give_pict : give_metafiles)(bytes, findings);
}

}  // namespace

void SideText::read(BiffReader& in) {
    const uint16_t type = in.type();
    if (type != string_piece && type != connection_piece && !open_string_.empty())
        add_once(std::exchange(open_string_, {}));
    const std::string text = text_or_strings(in.data(), [&] { return text_of(in); });
    if (!text.empty()) text_.append(text).append("\n");
}

std::string SideText::text_of(BiffReader& in) {
    const std::string_view data = in.data();
    const int version = in.version();
    switch (in.type()) {
        case header:
        case footer: return data.empty() ? "" : without_header_codes(in.widened_string());
        case more_headers: {  // For even pages and the first.
            std::string text;
            for (in.skip(38); !in.done();) text.append(without_header_codes(in.long_string())).append("\n");
            return text;
        }
        case note:  // Since Excel 97 only its author is here.
            in.skip(version == 8 ? 8 : 6);
            return version == 8 ? in.long_string() : in.characters(in.left());
        case text_object: {
            const size_t length = at<uint16_t>(data, 10);
            const std::string text = length > 0 && in.next_part() ? in.characters(length) : "";
            return text + "\n" + text_of_drawings(in);
        }
        case object: return version < 8 ? old_object_text(in) : text_of_drawings(in);
        case drawing: return shape_text(in.rest(), findings_);
        case picture:
        case background: give_old_picture(in, findings_); return {};
        case chart_text: in.skip(2); return in.short_string();
        case validation: return validation_text(in);
        case tooltip: return from_utf16(data.substr(std::min<size_t>(data.size(), 10)));
        case hyperlink: return hyperlink_target(from(data, 8));
        case defined_name:
        case defined_name_3: return in.is_graph() ? "" : name_text(in);
        case condition: add_once(condition_text(in)); return {};
        case array_2:
        case array_3:
        case shared_formula:
            in.skip(version == 2 ? 7 : version >= 5 && in.type() != shared_formula ? 12 : 8);
            read_formula(in);
            return {};
        case pivot_field:
            in.skip(14);
            add_once(in.widened_string());
            return {};
        case pivot_number: add_once(format_number(std::bit_cast<double>(in.number(8)))); return {};
        case string_piece:
        case connection_piece: read_piece(in); return {};
        case text_query: in.skip(22 + uint64_t{8} * at<uint32_t>(data, 16)); return in.long_string();
        case source_range:
        case source_name:
        case scenario:
        case revision_header:
        case web_page:
        case live_data:
        case connection:
        case name_comment: add_once(readable_strings(in.rest())); return {};
        default: return {};
    }
}

/// Once a sheet's drawing is large, its next shape comes as a continuation of whatever record is before it.
std::string SideText::text_of_drawings(BiffReader& in) {
    std::string text;
    while (in.next_part()) {
        const std::string_view data = in.data();
        if (data.size() > sizeof(RecordHeader) && at<RecordHeader>(data, 0).type >> 8 == 0xF0)
            text += shape_text(data, findings_);
    }
    return text;
}

/// A pivot cache's string, or up to 255 characters of a query or connection.
void SideText::read_piece(BiffReader& in) {
    constexpr uint64_t longest = 255;
    constexpr uint64_t absent = 0xFFFF;
    if (in.type() == connection_piece) in.skip(4);
    // Before Excel 97 the record's size tells how wide the length is.
    const bool is_short = in.version() < 8 && size_t{1} + at<uint8_t>(in.data(), 0) == in.data().size();
    const uint64_t length = in.number(is_short ? 1 : 2);
    if (length != absent) open_string_ += in.characters(length);
    if (length != longest) add_once(std::exchange(open_string_, {}));
}

void SideText::read_formula(BiffReader& in) {
    add_once(text_or_strings(in.data().substr(in.data().size() - in.left()),
                             [&] { return formula_strings(in, in.number(in.version() == 2 ? 1 : 2)); }));
}

void SideText::add_once(std::string_view lines) {
    for_each_line(lines, [&](std::string_view line) {
        if (has_word_character(line) && seen_.emplace(line).second) text_.append(line).append("\n");
    });
}

std::string SideText::take() {
    add_once(std::exchange(open_string_, {}));
    return std::exchange(text_, {});
}

}  // namespace windrow::formats::ole
