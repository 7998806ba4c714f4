#include "review/export/load_file.h"

#include <algorithm>

#include "base/csv.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::review {
namespace {

/// Concordance has no escapes. A doubled thorn is the usual way to keep one, and ® means a line break.
void append_dat_cell(std::string& line, std::string_view bytes) {
    const std::string text = escape_stray_bytes(bytes);
    line += "þ";
    for (size_t at = 0; at < text.size();) {
        const int character = next_character(text, at);
        switch (character) {
            case U'þ': line += "þþ"; break;
            case U'®': line += "(R)"; break;
            case '\r': line += text[at] == '\n' ? "" : "®"; break;
            case '\n':
            case 0x85:
            case 0x2028:
            case 0x2029: line += "®"; break;
            default: append_character(line, character < ' ' || character == 0x7F ? ' ' : character);
        }
    }
    line += "þ";
}

std::string dat_line(const std::vector<std::string>& cells) {
    std::string line;
    for (const std::string& cell : cells) {
        if (!line.empty()) line += '\x14';
        append_dat_cell(line, cell);
    }
    return line += "\r\n";
}

/// A semicolon within a value would make two of it.
std::string join_list(LoadField::Values values) {
    std::string cell;
    for (std::string& value : values) {
        std::ranges::replace(value, ';', ',');
        (cell += cell.empty() ? "" : "; ") += value;
    }
    return cell;
}

}  // namespace

LoadFile::LoadFile(const std::string& path, LoadFormat format, std::vector<LoadField> fields)
    : file_(path), format_(format), fields_(std::move(fields)) {
    if (format == LoadFormat::jsonl) return;
    // Importers and spreadsheets know the encoding only by this.
    file_.append(extract::utf8_mark);
    std::vector<std::string> headings(fields_.size());
    std::ranges::transform(fields_, headings.begin(), &LoadField::heading);
    add_row(headings);
}

void LoadFile::add(const Document& document) {
    if (format_ == LoadFormat::jsonl) return add_object(document);
    std::vector<std::string> cells;
    for (const LoadField& field : fields_) {
        LoadField::Values values = field.get(document);
        cells.push_back(field.shape == LoadField::Shape::list ? join_list(std::move(values))
                                                              : std::move(values[0]));
    }
    add_row(cells);
}

void LoadFile::add_row(const std::vector<std::string>& cells) {
    file_.append(format_ == LoadFormat::dat ? dat_line(cells) : csv_line(cells));
}

void LoadFile::add_object(const Document& document) {
    json_.begin_object();
    for (const LoadField& field : fields_) {
        const LoadField::Values values = field.get(document);
        json_.key(field.heading);
        if (field.shape == LoadField::Shape::text) json_.string_or_null(values[0]);
        if (field.shape == LoadField::Shape::number) json_.number(std::stoull(values[0]));
        if (field.shape != LoadField::Shape::list) continue;
        json_.begin_array();
        for (const std::string& value : values) json_.string(value);
        json_.end_array();
    }
    file_.append(json_.end_object().take() + '\n');
}

}  // namespace windrow::review
