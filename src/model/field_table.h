#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <string_view>

#include "model/field.h"

namespace windrow::inline model {

/// How a field's values reach the full-text index.
enum class Indexing : uint8_t {
    words,   ///< Terms with positions.
    exact,   ///< The whole value, case-folded, as one filter term.
    date,    ///< A value slot.
    number,  ///< A value slot.
    none,
};

struct FieldInfo {
    enum Trait : uint8_t {
        bare = 1,       ///< A query word without a field looks here.
        addresses = 2,  ///< Scanned for email addresses.
        meta = 4,       ///< Listed in an item's `meta`.
        repeats = 8,    ///< An array in `meta`.
        shown = 16,     ///< Part of the item's text, as `show --text` prints it.
    };

    std::string_view name;
    Indexing indexing;
    /// The term prefix: Omega's where it has one. Terms hold no other ASCII capitals.
    std::string_view prefix;
    unsigned traits;

    constexpr bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// The built-in fields.
inline constexpr auto field_table = [] {
    using enum Indexing;
    using enum FieldInfo::Trait;
    constexpr unsigned heading = bare | addresses | meta | shown;
    return std::to_array<FieldInfo>({
        {"body", words, "", bare | addresses | shown},
        {"title", words, "S", heading},
        {"author", words, "A", heading | repeats},
        {"subject", words, "XS", heading},
        {"from", words, "XF", heading | repeats},
        {"to", words, "XT", heading | repeats},
        {"cc", words, "XC", heading | repeats},
        {"bcc", words, "XB", heading | repeats},
        {"date", date, "", meta | shown},
        {"url", words, "U", meta},
        {"message_id", exact, "XM", meta},
        {"in_reply_to", exact, "XI", meta | repeats},
        {"references", exact, "XR", meta | repeats},
        {"header", words, "XH", addresses},
        {"flag", exact, "XG", meta | repeats},
        {"name", words, "F", bare},
        {"type", exact, "T", 0},
        {"kind", exact, "XK", 0},
        {"status", exact, "XU", 0},
        {"custodian", exact, "O", 0},
        {"size", number, "", 0},
        {"md5", exact, "XMD", 0},
        {"sha1", exact, "XSA", 0},
        {"sha256", exact, "XSB", 0},
        {"modified", date, "", meta},
        {"created", date, "", meta},
        {"accessed", date, "", meta},
        {"received", date, "", meta},
        {"document_created", date, "", meta},
        {"document_modified", date, "", meta},
        {"editor", words, "XE", heading | repeats},
        {"property", exact, "XP", meta},
    });
}();

static_assert(field_table.size() == static_cast<size_t>(Field::first_custom));

/// Whether a job's field of the same name is a field of its own that hides this one. A job fills the other
/// built-in fields by naming them.
constexpr bool can_be_hidden(Field field) {
    return field > Field::sha256 && field < Field::first_custom;
}

/// Two fields that no query or listing names. analysis/records/record_keys.h says what they hold.
constexpr auto record_key = static_cast<Field>(126);
constexpr auto deleted_key = static_cast<Field>(127);
constexpr size_t most_job_fields = static_cast<size_t>(record_key) - static_cast<size_t>(Field::first_custom);

/// For a field that every index has. Schema::info also knows those that a job defines.
constexpr const FieldInfo& built_in_info(Field field) {
    assert(static_cast<size_t>(field) < field_table.size());
    return field_table[static_cast<size_t>(field)];
}

}  // namespace windrow::inline model
