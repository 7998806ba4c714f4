#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/item.h"
#include "model/meta.h"

// A document of a received production does not lie inside its source, the load file. Its `meta` says where
// its files are.
namespace windrow::inline model {

struct ProducedPage {
    std::string number;
    std::string file;
    uint64_t size = 0;
    /// None if the file is missing.
    Hash<32> sha256 = {};

    auto members() { return std::tie(number, file, size, sha256); }
};

/// Paths start from the load file's folder. That of a missing file is as the load file has it.
struct ProducedFiles {
    /// Of the document's row in the load file.
    uint64_t line = 0;
    std::string native = {};
    std::string text = {};
    std::vector<ProducedPage> pages = {};
    std::vector<std::string> missing = {};

    auto members() { return std::tie(line, native, text, pages, missing); }

    /// Requires is_produced.
    static ProducedFiles of(const Item& item);
    Meta to_meta() const;
    static bool is_meta_name(std::string_view name);
};

/// Whether an item is a row of a load file.
bool is_produced(const Item& item);

/// A produced item's native, if it has one, and then its pages, each with the source, size and SHA-256 that
/// it would have as a top-level file.
std::vector<Item> native_and_pages_of(const Item& item);

}  // namespace windrow::inline model
