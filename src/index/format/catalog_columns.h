#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "index/format/columns.h"

// The catalog's columns, by how they are stored. docs/index-format.md says what each holds.
namespace windrow::index::catalog {

enum HashColumn : uint8_t { id, md5, sha1, sha256, fingerprint };
constexpr std::array<std::string_view, 5> hash_names = {"id", "md5", "sha1", "sha256", "fingerprint"};
constexpr std::array<size_t, 5> hash_sizes = {16, 16, 20, 32, 16};

enum NumberColumn : uint8_t {
    locator,
    size,
    children,
    declared_children,
    declares_children,
    words,
    kind,
    status,
    text_chunk,
    name_hash,
    sha256_is_fingerprint,
    text_offsets,
};
constexpr std::array<std::string_view, 12> number_names = {
    "locator", "size",   "children",     "declared_children", "declares_children",     "words",
    "kind",    "status", "leading_part", "name_hash",         "sha256_is_fingerprint", "text_offsets"};

enum StringColumn : uint8_t { path, meta, sketch, thumbnails };
constexpr std::array<std::string_view, 4> string_names = {"path", "meta", "sketch", "thumbnails"};

enum DictionaryColumn : uint8_t { parent, family, source, type, reason, custodian };
constexpr std::array<std::string_view, 6> dictionary_names = {"parent", "family", "source",
                                                              "type",   "reason", "custodian"};

/// A date or number field has a column of doubles, named after its Xapian slot.
constexpr std::string_view value_prefix = "value_";
/// Eight of these are a NaN, which stands for no value.
constexpr char no_value = '\xFF';

inline std::string value_name(uint8_t slot) {
    return std::string(value_prefix) + std::to_string(slot);
}

/// The type of the dataset with this name. An integer's size is left for its values to decide.
Column describe(std::string_view name);

}  // namespace windrow::index::catalog
