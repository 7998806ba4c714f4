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

std::string table_line(LoadFormat format, const std::vector<std::string>& cells) {
    return format == LoadFormat::dat ? dat_line(cells) : csv_line(cells);
}

LoadField::Values values_of(const LoadField& field, const Document& document) {
    if (!document.is_withheld || field.role != LoadField::Role::content) return field.get(document);
    return LoadField::Values(field.shape == LoadField::Shape::list ? 0 : 1);
}

std::string json_line(const std::vector<LoadField>& fields, const Document& document) {
    JsonWriter json;
    json.begin_object();
    for (const LoadField& field : fields) {
        const LoadField::Values values = values_of(field, document);
        json.key(field.heading);
        if (field.shape == LoadField::Shape::list) {
            json.begin_array();
            for (const std::string& value : values) json.string(value);
            json.end_array();
        } else if (field.shape == LoadField::Shape::number && !values[0].empty()) {
            json.number(std::stoull(values[0]));
        } else {
            json.string_or_null(values[0]);
        }
    }
    return json.end_object().take() + '\n';
}

}  // namespace

std::string load_file_heading(LoadFormat format, const std::vector<LoadField>& fields) {
    if (format == LoadFormat::jsonl) return {};
    std::vector<std::string> headings(fields.size());
    std::ranges::transform(fields, headings.begin(), &LoadField::heading);
    // Importers and spreadsheets know the encoding only by the mark.
    return std::string(extract::utf8_mark) + table_line(format, headings);
}

std::string load_file_line(LoadFormat format, const std::vector<LoadField>& fields,
                           const Document& document) {
    if (format == LoadFormat::jsonl) return json_line(fields, document);
    std::vector<std::string> cells;
    for (const LoadField& field : fields) {
        LoadField::Values values = values_of(field, document);
        cells.push_back(field.shape == LoadField::Shape::list ? join_list(std::move(values))
                                                              : std::move(values[0]));
    }
    return table_line(format, cells);
}

}  // namespace windrow::review
