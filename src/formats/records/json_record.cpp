#include <fmt/core.h>
#include <rapidjson/error/en.h>

#include <array>
#include <unordered_set>

#include "formats/records/decimal_marks.h"
#include "formats/records/formats.h"
#include "formats/records/json_paths.h"
#include "formats/records/record_file.h"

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

    FieldWriter writer(sink);
    std::unordered_set<const Json*> taken;
    for (const FieldRule<Path>& rule : rules) {
        writer.write(rule, [&](const Path& path) {
            for (const Json* value : with_descendants(find(root, path))) {
                writer.add(text_of(*value), number_style_of(*value, root, input.charset));
                if (rule.takes_text()) taken.insert(value);
            }
        });
    }
    if (input.settings->schema.records.other_text) {
        std::string other;
        other.reserve(text.size());
        for (const Json* value : with_descendants({&root})) {
            if (!text_of(*value).empty() && !taken.contains(value)) other.append(text_of(*value)) += '\n';
        }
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
