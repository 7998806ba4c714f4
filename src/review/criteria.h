#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "search/request.h"

namespace windrow::review {

using search::List;
using search::ListEntry;

/// These take a column of a spreadsheet, or lines from a word processor without their numbers and bullets.
/// A file with no entry, or with several columns and no heading to choose by, is a UsageError.
/// Titles are named on standard error. In a list that `is_screen`, one that could be a term is a UsageError
/// too.
List read_term_list(const std::string& path, bool is_screen = false);
List read_id_list(const std::string& path);

/// One query of a privilege screen. Later exports inherit it, so it keeps all that decides how it is read.
struct ScreenLine {
    std::string text;
    /// Where it was given, such as "--withhold" or "counsel.txt, line 7".
    std::string place;
    /// In its list; else 0.
    uint64_t line = 0;
    search::Syntax syntax = search::Syntax::windrow;
    /// The ground for withholding, as a privilege log gives it. Empty for the usual one.
    std::string basis = {};
    /// An attachment that it matches is withheld alone.
    bool spares_family = false;
    /// History::inherit sets these two.
    std::string timezone = {};
    bool is_inherited = false;
    /// As search::QueryOptions has it.
    std::string stemmer = {};

    std::string origin() const { return is_inherited ? place + " of an earlier export" : place; }
    auto members() { return std::tie(text, place, line, syntax, basis, spares_family, timezone, stemmer); }
};

/// What `search`, `report` and `export` choose items by. A hit meets all of the first four that are given.
struct Criteria {
    std::string query;
    /// Any one of them.
    List terms;
    List ids;
    std::vector<std::string> within;

    /// A family is kept back if any of these matches any member.
    std::vector<ScreenLine> screen = {};
    /// The lines of the earlier exports' screens are not inherited.
    bool replaces_screen = false;
    /// The ids of items whose families may go out, whatever would keep them back.
    List release = {};
    bool releases_unscreened = false;
    bool releases_copies = false;
    /// What earlier exports withheld is judged by the present screen alone.
    bool releases_earlier = false;
    /// The folders of earlier exports.
    std::vector<std::string> after;
    bool unique = false;
    /// Leaves out each message that another of the delivery holds in full.
    bool inclusive_only = false;
    /// "omit", "keep", or empty for what the earlier exports did.
    std::string inline_pictures = {};

    search::Syntax syntax = search::Syntax::windrow;
    /// Empty if none is given.
    std::string timezone;
    /// As search::QueryOptions has it.
    std::string stemmer = {};

    bool omits_inline_pictures() const { return inline_pictures == "omit"; }
    auto members() {
        return std::tie(query, terms, ids, within, screen, replaces_screen, release, releases_unscreened,
                        releases_copies, releases_earlier, after, unique, inclusive_only, inline_pictures,
                        syntax, timezone, stemmer);
    }
};

}  // namespace windrow::review
