#include "model/meta.h"

#include <rapidjson/document.h>

#include "base/error.h"

namespace windrow::inline model {
namespace {

void check(bool condition) {
    if (!condition) throw DamageError("the catalog is damaged: an item's fields cannot be read");
}

std::string text_of(const rapidjson::Value& value) {
    check(value.IsString());
    return {value.GetString(), value.GetStringLength()};
}

}  // namespace

void write_meta(JsonWriter& json, const Meta& meta) {
    json.begin_object();
    for (const MetaField& field : meta) {
        json.key(field.name);
        if (field.repeats) json.begin_array();
        for (const std::string& value : field.values) json.string(value);
        if (field.repeats) json.end_array();
    }
    json.end_object();
}

Meta parse_meta(const std::string& json) {
    if (json == "{}") return {};
    rapidjson::Document document;
    check(!document.Parse<rapidjson::kParseIterativeFlag>(json.c_str()).HasParseError() &&
          document.IsObject());
    Meta meta;
    for (const auto& member : document.GetObject()) {
        MetaField& field = meta.emplace_back(MetaField{text_of(member.name), {}, member.value.IsArray()});
        if (!field.repeats) {
            field.values.push_back(text_of(member.value));
            continue;
        }
        for (const rapidjson::Value& value : member.value.GetArray()) field.values.push_back(text_of(value));
    }
    return meta;
}

}  // namespace windrow::inline model
