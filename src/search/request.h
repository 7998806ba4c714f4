#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "search/syntax/query.h"

namespace windrow::search {

struct ListEntry {
    uint64_t line = 0;
    std::string text;

    auto members() { return std::tie(line, text); }
};

/// Queries or ids, each with its place for messages.
struct List {
    /// Empty if no list is given.
    std::string path;
    std::vector<ListEntry> entries;

    std::string place_of(const ListEntry& entry) const {
        return path + ", line " + std::to_string(entry.line);
    }
    auto members() { return std::tie(path, entries); }
};

/// What to search for. A hit meets all of the first four that are given.
struct Request {
    std::optional<std::string> query = {};
    /// A hit matches any one of these.
    List terms = {};
    List ids = {};
    std::vector<std::string> within = {};
    QueryOptions options = {};
    /// Whether to fold duplicate families.
    bool unique = false;
};

}  // namespace windrow::search
