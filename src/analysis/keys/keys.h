#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "model/field.h"

namespace windrow::analysis {

/// The first byte of every key that is not a term. Terms are UTF-8, so they sort below all of these. A term's
/// weight is its count in the row, and its payload the gaps between its positions.
enum class Space : unsigned char {
    address = 0xF6,    ///< + address. Weight: the line's number. Payload: an AddressPlace.
    domain = 0xF7,     ///< + reversed domain, '@'. See address_keys.h.
    id = 0xF8,         ///< + an item's id. A compact index has the keys of hash_keys.h instead.
    parent = 0xF9,     ///< + the parent's id. Weight: the locator.
    family = 0xFA,     ///< + the id of the family's head, for its other members.
    parts = 0xFB,      ///< + the id of an item in parts. Weight: the part's number. Payload: a PartSize.
    long_term = 0xFC,  ///< + a shortened term. Payload: the whole term.
    source = 0xFD,     ///< + a source's path. Payload: a JournalEntry.
    record = 0xFE,     ///< + a record's key. Weight: its version. Payload: "-" if the row deletes it.
};

inline std::string make_key(Space space, std::string_view rest = {}) {
    std::string key(1, static_cast<char>(space));
    return key += rest;
}

inline Space space_of(std::string_view key) {
    return static_cast<Space>(key[0]);
}

inline bool is_term(std::string_view key) {
    return space_of(key) < Space::address;
}

/// A segment's sorted tables. Between them they hold the terms and all spaces.
enum class TableKind : uint8_t { vocabulary, addresses, lookup };

inline TableKind table_for(std::string_view key) {
    if (is_term(key)) return TableKind::vocabulary;
    return space_of(key) < Space::id ? TableKind::addresses : TableKind::lookup;
}

struct AddressPlace {
    Field field = Field::body;
    /// In the row's document.
    uint64_t offset = 0;

    auto members() { return std::tie(field, offset); }
};

struct PartSize {
    uint32_t last_position = 0;
    uint32_t words = 0;

    auto members() { return std::tie(last_position, words); }
};

/// Xapian's value slots. Each holds sortable_serialise of a number, such as seconds since 1970.
constexpr uint8_t value_slot(Field field) {
    return field == Field::date ? 0 : field == Field::size ? 1 : static_cast<uint8_t>(field);
}

}  // namespace windrow::analysis
