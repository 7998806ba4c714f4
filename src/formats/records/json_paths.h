#pragma once

#include <rapidjson/document.h>

#include <string_view>
#include <vector>

#include "analysis/records/record_paths.h"
#include "formats/sdk/job_fields.h"

// A job's fields in a tree of JSON.
namespace windrow::formats {

using Json = rapidjson::Value;
using JsonValues = std::vector<const Json*>;

/// With numbers as written. The tree's strings lie in `text`, which is changed. The caller tests
/// HasParseError().
rapidjson::Document read_json_tree(std::string& text, Json::AllocatorType* memory = nullptr);

/// Empty for null, an object or a list.
std::string_view text_of(const Json& value);

/// The values and all within them, each once, in the order of the text.
JsonValues with_descendants(const JsonValues& tops);

JsonValues follow(const Json& root, const analysis::JsonPath& path);

const std::vector<FieldRule<analysis::JsonPath>>& json_rules(const Schema& schema);

}  // namespace windrow::formats
