#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <unordered_set>

#include "formats/job_fields.h"
#include "formats/records/formats.h"
#include "formats/records/record_file.h"
#include "text/record_paths.h"

namespace windrow {
namespace {

using Json = rapidjson::Value;
using Values = std::vector<const Json*>;

std::string_view text_of(const Json& value) {
    if (value.IsBool()) return value.GetBool() ? "true" : "false";
    return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

void add_children(const Json& value, const JsonStep& step, Values& found) {
    if (value.IsObject() && !step.index) {
        for (const auto& member : value.GetObject()) {
            if (!step.name || text_of(member.name) == *step.name) found.push_back(&member.value);
        }
    } else if (value.IsArray() && step.index) {
        const int64_t index = *step.index < 0 ? *step.index + value.Size() : *step.index;
        if (index >= 0 && index < value.Size()) found.push_back(value.Begin() + index);
    } else if (value.IsArray() && !step.name) {
        for (const Json& element : value.GetArray()) found.push_back(&element);
    }
}

/// The values and all within them, each once, in the order of the text.
Values with_descendants(const Values& tops) {
    Values all;
    std::unordered_set<const Json*> seen;
    for (Values waiting(tops.rbegin(), tops.rend()); !waiting.empty();) {
        const Json* value = waiting.back();
        waiting.pop_back();
        if (tops.size() > 1 && !seen.insert(value).second) continue;
        all.push_back(value);
        const auto known = static_cast<ptrdiff_t>(waiting.size());
        add_children(*value, {}, waiting);
        std::reverse(waiting.begin() + known, waiting.end());
    }
    return all;
}

Values follow(const Json& root, const JsonPath& path) {
    Values values = {&root};
    for (const JsonStep& step : path) {
        Values next;
        for (const Json* value : step.at_any_depth ? with_descendants(values) : values)
            add_children(*value, step, next);
        values = std::move(next);
    }
    return values;
}

Values find_cell(const Json& row, const std::string& column) {
    if (!row.IsObject()) return {};
    const std::optional<size_t> wanted = column_number(column);
    Values cells;
    size_t number = 0;
    for (const auto& member : row.GetObject()) {
        if (wanted ? ++number == *wanted : fold_column_name(text_of(member.name)) == column)
            cells.push_back(&member.value);
    }
    return cells;
}

template <class Path>
void parse_record(const Input& input, Sink& sink, const std::vector<FieldRule<Path>>& rules,
                  Values (*find)(const Json&, const Path&)) {
    using namespace rapidjson;
    std::string buffer;
    const std::string_view text = whole_record(input.content, buffer);
    Document root;
    root.Parse<kParseIterativeFlag | kParseNumbersAsStringsFlag | kParseNanAndInfFlag |
               kParseTrailingCommasFlag>(text.data(), text.size());
    if (root.HasParseError()) {
        sink.value(Field::body, to_utf8(text));
        throw Trouble(Status::corrupt, fmt::format("its JSON is broken at byte {}: {}", root.GetErrorOffset(),
                                                   GetParseError_En(root.GetParseError())));
    }

    FieldWriter writer(sink);
    std::unordered_set<const Json*> taken;
    for (const FieldRule<Path>& rule : rules) {
        writer.write(rule, [&](const Path& path) {
            for (const Json* value : with_descendants(find(root, path))) {
                writer.add(text_of(*value));
                if (rule.takes_text()) taken.insert(value);
            }
        });
    }
    if (current_schema().records.other_text) {
        std::string other;
        for (const Json* value : with_descendants({&root})) {
            if (!text_of(*value).empty() && !taken.contains(value)) other.append(text_of(*value)) += '\n';
        }
        sink.value(Field::body, is_utf8(other) ? other : to_utf8(other, "utf-8"));
    }
    write_key(sink, record_key, writer.key());
    writer.finish();
}

}  // namespace

void parse_json_record(const Input& input, Sink& sink) {
    static const auto rules = make_rules(current_schema().fields, &JobField::json, read_json_path);
    parse_record(input, sink, rules, follow);
}

void parse_row_record(const Input& input, Sink& sink) {
    static const auto rules = make_rules(current_schema().fields, &JobField::column, fold_column_name);
    parse_record(input, sink, rules, find_cell);
}

}  // namespace windrow
