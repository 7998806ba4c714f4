#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/time_zone.h"
#include "index/read/index.h"
#include "model/meta.h"
#include "search/relations/inclusive.h"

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
    /// The inline pictures that are no documents, by their parents' ids.
    std::map<ItemId, std::vector<RowRef>> pictures = {};
    /// That of the delivery, or null.
    const search::InclusiveMessages* inclusive = nullptr;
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
    std::string parent_number = {};
    Attachments attachments = {};
    /// From the delivery's folder. Empty for none.
    std::string native_path = {};
    std::string text_path = {};
};

struct DateStyle {
    TimeZone zone;
    /// As for strftime.
    std::string pattern;
};

struct LoadField {
    enum class Shape : uint8_t { text, number, list };
    using Values = std::vector<std::string>;

    std::string heading;
    Shape shape;
    /// One value, which may be empty, unless it is a list.
    std::function<Values(const Document&)> get;
};

/// Reads a list such as "BEGBATES,Author=FROM,meta.pmid"; an empty one or "usual" gives the usual fields.
/// Throws UsageError.
std::vector<LoadField> choose_fields(const index::Index& index, std::string_view list,
                                     const DateStyle& dates);

/// The first value of a part of meta, or empty.
std::string first_value(const Meta& meta, std::string_view name);
/// In UTC, or empty if the family has none.
std::string family_date_of(const Item& head, const Schema& schema);

}  // namespace windrow::review
