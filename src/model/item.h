#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/bytes.h"
#include "base/file.h"
#include "model/status.h"

namespace windrow::inline model {

/// An id or a digest. All zeros stands for none.
template <size_t Size>
struct Hash {
    std::array<unsigned char, Size> value{};

    explicit operator bool() const { return *this != Hash(); }
    auto operator<=>(const Hash&) const = default;

    auto members() { return std::tie(value); }
    std::string_view bytes() const { return bytes_of(value); }
    /// Empty for none.
    std::string hex() const { return *this ? to_hex(bytes()) : std::string(); }

    static std::optional<Hash> parse(std::string_view hex) {
        const std::optional<std::string> bytes = from_hex(hex);
        if (!bytes || bytes->size() != Size) return std::nullopt;
        return load<Hash>(bytes->data());
    }
};

using ItemId = Hash<16>;

/// None of the three if the bytes could not be read.
struct Digests {
    Hash<16> md5;
    Hash<20> sha1;
    Hash<32> sha256;
};

/// Marks the locator of an item that stands for a slice of its parent that could not be read.
constexpr uint64_t lost_slice_bit = uint64_t{1} << 63;

/// A file, message, attachment or archive member: one occurrence of it.
struct Item {
    ItemId id;
    ItemId parent;
    ItemId family;
    uint64_t locator = 0;
    /// The top-level file's path, in the file system's own bytes.
    std::string source;
    /// The way down from the source, in UTF-8: "a.zip!/b.eml!/c.pdf".
    std::string path;
    Kind kind = Kind::other;
    std::string type;
    uint64_t size = 0;
    Digests digests;
    Outcome outcome;
    std::string custodian;
    uint64_t children = 0;
    /// What its own directory lists, if it has one.
    std::optional<uint64_t> declared_children;
    /// A JSON object.
    std::string meta;

    std::string_view name() const { return base_name(path); }
};

/// What the catalog, the text store and Xapian each number: an item, or a text chunk of a long one's text.
struct Row {
    /// In a text chunk, only the id, source and path count.
    const Item& item;
    bool is_text_chunk;
    /// As model/document.h encodes it.
    std::string_view document;
    /// As index/read/thumbnails.h describes them.
    std::string_view thumbnails = {};
};

}  // namespace windrow::inline model
