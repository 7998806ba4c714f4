#include <fmt/core.h>
#include <rapidjson/error/en.h>

#include <array>
#include <optional>
#include <unordered_set>

#include "formats/records/decimal_marks.h"
#include "formats/records/formats.h"
#include "formats/records/json_paths.h"
#include "formats/records/record_file.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/json_inspector.h"

namespace windrow::formats {
namespace {

JsonValues find_cell(const Json& row, const std::string& column) {
    if (!row.IsObject()) return {};
    const std::optional<size_t> wanted = analysis::column_number(column);
    JsonValues cells;
    size_t number = 0;
    for (const auto& member : row.GetObject()) {
        if (wanted ? ++number == *wanted : analysis::fold_column_name(text_of(member.name)) == column)
            cells.push_back(&member.value);
    }
    return cells;
}

std::string_view number_style_of(const Json& cell, const Json& row, std::string_view declaration) {
    if (declaration.empty() || !row.IsObject()) return {};
    size_t index = 0;
    for (const auto& member : row.GetObject()) {
        if (&member.value == &cell) return declared_number_style(declaration, index);
        ++index;
    }
    return {};
}

template <class Path>
void parse_record(const Input& input, Sink& sink, const std::vector<FieldRule<Path>>& rules,
                  JsonValues (*find)(const Json&, const Path&)) {
    std::string buffer;
    const std::string_view text = whole_record(input.content, buffer);
    std::string strings(text);
    // Most records' trees fit here, which spares each of them an allocation of 64 KiB.
    alignas(std::max_align_t) std::array<char, 4096> first_chunk;
    Json::AllocatorType memory(first_chunk.data(), first_chunk.size());
    const rapidjson::Document root = read_json_tree(strings, &memory);
    if (root.HasParseError()) {
        sink.value(Field::body, extract::to_utf8(text));
        throw Trouble(Status::corrupt, fmt::format("its JSON is broken at byte {}: {}", root.GetErrorOffset(),
                                                   rapidjson::GetParseError_En(root.GetParseError())));
    }

    const bool has_escapes = text.find('\\') != std::string_view::npos;
    std::string decoded;
    const auto read = [&](const Json& value) -> std::string_view {
        if (!has_escapes) return text_of(value);
        decoded = unescaped(text_of(value));
        join_escaped_bytes(decoded);
        return decoded;
    };
    FieldWriter writer(sink);
    std::unordered_set<const Json*> taken;
    for (const FieldRule<Path>& rule : rules) {
        writer.write(rule, [&](const Path& path) {
            for (const Json* value : with_descendants(find(root, path))) {
                writer.add(read(*value), number_style_of(*value, root, input.charset));
                if (rule.takes_text(text_of(*value))) taken.insert(value);
            }
        });
    }
    if (input.settings->schema.records.other_text) {
        std::string other;
        other.reserve(text.size());
        JsonFindings found = inspect_json(text, input.settings->schema, sink);
        const JsonValues values = with_descendants({&root});
        // The same tree without its files.
        std::optional<rapidjson::Document> lean;
        if (!found.lean_text.empty()) lean = read_json_tree(found.lean_text);
        const JsonValues lean_values = lean ? with_descendants({&*lean}) : JsonValues();
        for (size_t at = 0; at < values.size(); ++at) {
            const Json& value = *(lean_values.size() == values.size() ? lean_values : values)[at];
            if (!text_of(value).empty() && !taken.contains(values[at])) other.append(read(value)) += '\n';
        }
        other += found.additions;
        if (!extract::is_utf8(other)) other = extract::to_utf8(other, "utf-8");
        sink.value(Field::body, other);
    }
    write_key(sink, record_key, writer.key());
    writer.finish();
}

}  // namespace

void parse_json_record(const Input& input, Sink& sink) {
    parse_record(input, sink, json_rules(input.settings->schema), follow);
}

void parse_row_record(const Input& input, Sink& sink) {
    const Schema& schema = input.settings->schema;
    static const auto rules =
        make_rules(schema, schema.fields, &JobField::column, analysis::fold_column_name);
    parse_record(input, sink, rules, find_cell);
}

}  // namespace windrow::formats
