#include "apps/serve/json_body.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace windrow::apps {
namespace {

std::string read_text(std::string_view key, const rapidjson::Value& value, size_t longest) {
    if (!value.IsString()) throw UsageError(fmt::format("`{}` takes text", key));
    std::string text(value.GetString(), value.GetStringLength());
    if (text.size() > longest || text.find('\0') != std::string::npos)
        throw UsageError(fmt::format("`{}` takes up to {} bytes, and no NUL", key, longest));
    return text;
}

}  // namespace

JsonBody::JsonBody(const std::string& json, std::string_view what, std::string_view example,
                   std::initializer_list<std::string_view> keys) {
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
    if (document_.Parse<flags>(json.data(), json.size()).HasParseError() || !document_.IsObject())
        throw UsageError(fmt::format("{} is a JSON object, such as {}", what, example));
    for (const auto& member : document_.GetObject()) {
        const std::string key = read_text("a key", member.name, usual_longest);
        if (!member.value.IsNull() && std::ranges::count(keys, key) == 0)
            throw UsageError(fmt::format("{} has no `{}`", what, key));
    }
}

const rapidjson::Value* JsonBody::find(const char* key) const {
    const auto member = document_.FindMember(key);
    return member == document_.MemberEnd() || member->value.IsNull() ? nullptr : &member->value;
}

std::string JsonBody::text(const char* key, size_t longest) const {
    return has(key) ? read_text(key, *find(key), longest) : "";
}

std::vector<std::string> JsonBody::texts(const char* key) const {
    std::vector<std::string> texts;
    if (!has(key)) return texts;
    if (!find(key)->IsArray()) throw UsageError(fmt::format("`{}` takes an array", key));
    for (const rapidjson::Value& each : find(key)->GetArray())
        texts.push_back(read_text(key, each, usual_longest));
    return texts;
}

bool JsonBody::flag(const char* key) const {
    if (has(key) && !find(key)->IsBool()) throw UsageError(fmt::format("`{}` is true or false", key));
    return has(key) && find(key)->GetBool();
}

std::optional<uint64_t> JsonBody::number(const char* key, uint64_t least, uint64_t most) const {
    const rapidjson::Value* value = find(key);
    if (value == nullptr) return std::nullopt;
    if (!value->IsUint64() || value->GetUint64() < least || value->GetUint64() > most)
        throw UsageError(fmt::format("`{}` is a number from {} to {}", key, least, most));
    return value->GetUint64();
}

}  // namespace windrow::apps
