#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "index/read/index.h"

// A copy of a file has another signature than the journal holds, and an update would read it again. So
// `windrow move` keeps the signatures of the copies that it has checked in a side column, and the journal
// gives those in place of its own.
namespace windrow::index {

constexpr std::string_view moved_signatures_column = "moved signatures";

struct MovedSignature {
    /// Of the source's versions that were made from the same bytes.
    std::vector<uint64_t> generations;
    int64_t modified = 0;
    int64_t changed = 0;

    void tagged_fields(auto&& field) {
        field(1, generations);
        field(2, modified);
        field(3, changed);
    }
};

/// A source's key in the column.
ItemId moved_signature_key(std::string_view recorded_path);
std::optional<MovedSignature> find_moved_signature(const Index& index, std::string_view recorded_path);

}  // namespace windrow::index
