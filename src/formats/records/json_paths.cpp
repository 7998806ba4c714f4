#include "formats/records/json_paths.h"

#include <algorithm>
#include <unordered_set>

#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

void add_children(const Json& value, const analysis::JsonStep& step, JsonValues& found) {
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

}  // namespace

rapidjson::Document read_json_tree(std::string& text, Json::AllocatorType* memory) {
    using namespace rapidjson;
    if (text.starts_with(extract::utf8_mark)) text.replace(0, extract::utf8_mark.size(), "   ");
    Document root(memory);
    root.ParseInsitu<kParseIterativeFlag | kParseNumbersAsStringsFlag | kParseNanAndInfFlag |
                     kParseTrailingCommasFlag>(text.data());
    return root;
}

std::string_view text_of(const Json& value) {
    if (value.IsBool()) return value.GetBool() ? "true" : "false";
    return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

JsonValues with_descendants(const JsonValues& tops) {
    JsonValues all;
    std::unordered_set<const Json*> seen;
    for (JsonValues waiting(tops.rbegin(), tops.rend()); !waiting.empty();) {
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

JsonValues follow(const Json& root, const analysis::JsonPath& path) {
    JsonValues values = {&root};
    for (const analysis::JsonStep& step : path) {
        JsonValues next;
        for (const Json* value : step.at_any_depth ? with_descendants(values) : values)
            add_children(*value, step, next);
        values = std::move(next);
    }
    return values;
}

const std::vector<FieldRule<analysis::JsonPath>>& json_rules(const Schema& schema) {
    static const auto rules = make_rules(schema, schema.fields, &JobField::json, analysis::read_json_path);
    return rules;
}

}  // namespace windrow::formats
