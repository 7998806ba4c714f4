#include "formats/ole/excel_links.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "formats/ole/excel_formula.h"
#include "formats/ole/loose_text.h"

namespace windrow::formats::ole {
namespace {

enum Record : uint16_t {
    old_book = 0x17,
    name = 0x23,
    begin_values = 0x59,
    row_of_values = 0x5A,
    book = 0x1AE,
    name_3 = 0x223,
};

/// Any number of records may repeat a name, so a hostile one must not be long.
constexpr size_t longest_label = 1024;

/// Control characters stand for the parts of a path, so that it suits both Windows and the Macintosh.
std::string decode_path(std::string_view encoded) {
    enum Code : char { volume = 1, same_volume, folder, parent, url };
    const bool is_file = encoded.starts_with(volume);
    std::string path;
    for (size_t at = is_file ? 1 : 0; at < encoded.size(); ++at) {
        const char code = encoded[at];
        if (static_cast<unsigned char>(code) >= ' ') {
            path += code;
        } else if (!is_file) {
            path += '|';
        } else if (code == volume && at + 1 < encoded.size() && is_ascii(encoded[at + 1])) {
            path += encoded[++at] == '@' ? "\\\\" : std::string{encoded[at], ':', '\\'};
        } else if (code == same_volume || code == folder || code == parent) {
            path += code == parent ? "..\\" : "\\";
        } else if (code == url && ++at < encoded.size()) {
            next_character(encoded, at);  // Its length.
            --at;
        }
    }
    return path;
}

}  // namespace

bool LinkedBooks::read(BiffReader& in) {
    const uint16_t type = in.type();
    if (type != old_book && type != name && type != name_3 && type != book && type != begin_values &&
        type != row_of_values)
        return false;
    names_ += text_or_strings(in.data(), [&] {
        if (type == book || type == old_book) read_book(in);
        if (type == name || type == name_3) read_name(in);
        if (type == row_of_values) read_row(in);
        if (type == begin_values) {
            in.skip(2);
            const uint64_t index = in.version() == 8 ? in.number(2) : 0;
            const std::string& label = index < sheet_names_.size() ? sheet_names_[index] : path_;
            next_sheet_ = label.substr(0, character_start(label, longest_label));
        }
        return std::string();
    });
    if (!names_.empty() && !names_.ends_with('\n')) names_ += '\n';
    return true;
}

void LinkedBooks::read_book(BiffReader& in) {
    constexpr uint64_t longest_path = 255;
    // Since Excel 97 the old record holds only numbers.
    if (in.type() == old_book && in.version() == 8) return;
    sheet_names_.clear();
    begin_book({});
    if (in.type() == old_book) {
        const uint64_t length = in.number(1);
        // The first character tells a sheet of this workbook, and ":" an add-in.
        const std::string path = in.characters(std::min<uint64_t>(length, in.left()));
        if (path.size() > 1 && (path[0] == '\1' || static_cast<unsigned char>(path[0]) >= ' '))
            begin_book(path);
        return;
    }
    const uint64_t count = in.number(2);
    const uint64_t length = in.number(2);
    // Greater lengths stand for this workbook and for add-ins.
    if (length > longest_path && in.left() == 0) return;
    begin_book(in.characters(length));
    while (sheet_names_.size() < count)
        names_.append(sheet_names_.emplace_back(in.long_string())).append("\n");
}

void LinkedBooks::begin_book(std::string_view encoded_path) {
    path_ = decode_path(encoded_path);
    is_topic_ = !encoded_path.starts_with('\1') && encoded_path.find('\3') != std::string_view::npos;
    if (!path_.empty()) names_.append(path_).append("\n");
}

void LinkedBooks::read_name(BiffReader& in) {
    if (path_.empty()) return;
    in.skip(in.version() >= 5 ? 6 : in.version() > 2 ? 2 : 0);
    names_.append(in.short_string()).append("\n");
    if (!is_topic_ || in.left() <= 3) return;
    // The last values that the program gave.
    for (in.skip(3); !in.done();) names_.append(take_constant(in)).append("\n");
}

void LinkedBooks::read_row(BiffReader& in) {
    if (next_sheet_) sheets_.begin(*next_sheet_, true);
    next_sheet_.reset();
    const uint64_t last = in.number(1);
    const uint64_t first = in.number(1);
    const uint64_t row = in.number(2);
    for (uint64_t column = first; column <= last && !in.done(); ++column)
        sheets_.cell(row, column, take_constant(in));
}

void LinkedBooks::finish(Findings& findings) {
    sheets_.end();
    findings.text(values_);
    findings.line(names_);
}

}  // namespace windrow::formats::ole
