#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The expressions by which a job names a part of a record. Each reader throws UsageError.
namespace windrow::analysis {

struct JsonStep {
    /// With neither a name nor an index, it takes every member or element.
    std::optional<std::string> name = {};
    /// Counts from the end if it is negative.
    std::optional<int64_t> index = {};
    bool at_any_depth = false;
};

using JsonPath = std::vector<JsonStep>;

/// JSONPath without filters and slices: $.a.b, $['a b'], $.a[0], $.a[*].b, $..b. The $ may be left out.
JsonPath read_json_path(std::string_view text);

constexpr std::string_view leader_tag = "LDR";

struct MarcPath {
    /// An X stands for any character.
    std::string tag;
    /// Empty for all subfields whose codes are letters.
    std::string codes;
    /// The characters wanted.
    size_t first = 0;
    size_t count = std::string::npos;

    bool has_tag(std::string_view other) const;
    bool has_code(char code) const;
};

/// "245ab", "245$a$b", "6XX", "008/07-10" or "leader/06".
MarcPath read_marc_path(std::string_view text);

/// From 1; nothing if the column is given by its name.
std::optional<size_t> column_number(std::string_view column);
/// A column's name, without what differs between spellings of it: case, spaces and underscores.
std::string fold_column_name(std::string_view name);

}  // namespace windrow::analysis
