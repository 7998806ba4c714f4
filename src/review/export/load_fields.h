#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time_zone.h"
#include "index/read/index.h"
#include "model/meta.h"

// The columns of a load file.
namespace windrow::review {

/// What all members of a family share.
struct FamilyFacts {
    std::string first_number = {};
    std::string last_number = {};
    /// The head's, in UTC; empty if it has none.
    std::string date = {};
    /// The head's, within the collection.
    std::string folder = {};
    /// Of all its copies.
    std::vector<std::string> custodians = {};
    std::vector<std::string> locations = {};
};

/// The delivered documents directly inside one.
struct Attachments {
    std::vector<std::string> numbers;
    std::vector<std::string> names;
};

/// One line of a load file.
struct Document {
    RowRef row;
    const Item& item;
    const FamilyFacts& family;
    Meta meta = parse_meta(item.meta);
    std::string number = {};
    std::string last_number = {};
    /// 0 in a volume without page images.
    uint64_t pages = 0;
    std::string_view volume = {};
    std::string parent_number = {};
    Attachments attachments = {};
    /// From the delivery's folder. Empty for none.
    std::string native_path = {};
    std::string text_path = {};
    std::string_view legend = {};
    std::string_view inclusive = {};
    std::vector<std::string> exceptions = {};
    /// Then the line says nothing of its content.
    bool is_withheld = false;
};

struct DateStyle {
    TimeZone zone;
    /// As for strftime.
    std::string pattern;
};

struct LoadField {
    enum class Shape : uint8_t { text, number, list };
    /// A withheld attachment's line has all but the fields of its `content`. An overlay has the `key`, and
    /// the fields that depend on a family's `copies`.
    enum class Role : uint8_t { content, key, copies, legend, inclusive, production };
    using Values = std::vector<std::string>;

    std::string heading;
    Shape shape;
    /// One value, which may be empty, unless it is a list.
    std::function<Values(const Document&)> get;
    Role role = Role::content;
};

/// Reads a list such as "BEGBATES,Author=FROM,meta.pmid,PARTY='Acme, Inc.'"; an empty one or "usual" gives
/// the usual fields. Throws UsageError.
std::vector<LoadField> choose_fields(const index::Index& index, std::string_view list,
                                     const DateStyle& dates);

/// The first value of a part of meta, or empty.
std::string first_value(const Meta& meta, std::string_view name);
/// In UTC, or empty if the family has none.
std::string family_date_of(const Item& head, const Schema& schema);

}  // namespace windrow::review
