#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "query/query.h"

namespace windrow {

struct ListEntry {
    uint64_t line = 0;
    std::string text;

    auto members() { return std::tie(line, text); }
};

struct List {
    /// Empty if no list is given.
    std::string path;
    std::vector<ListEntry> entries;

    auto members() { return std::tie(path, entries); }
};

/// These take a column of a spreadsheet, or lines from a word processor without their numbers and bullets.
/// A file with no entry, or with several columns and no heading to choose by, is a UsageError.
/// Titles are named on standard error. In a list that `is_screen`, one that could be a term is a UsageError
/// too.
List read_term_list(const std::string& path, bool is_screen = false);
List read_id_list(const std::string& path);

/// What `search`, `report` and `export` choose items by. A hit meets all of the first four that are given.
struct Criteria {
    std::string query;
    /// Any one of them.
    List terms;
    List ids;
    std::vector<std::string> within;

    /// A family is kept back if any of these matches any member.
    std::vector<std::string> withhold;
    List withhold_terms;
    /// The folders of earlier exports.
    std::vector<std::string> after;
    bool unique = false;

    Syntax syntax = Syntax::windrow;
    std::string timezone = "UTC";

    auto members() {
        return std::tie(query, terms, ids, within, withhold, withhold_terms, after, unique, syntax, timezone);
    }
};

}  // namespace windrow
