#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/format/folder.h"
#include "model/item.h"
#include "model/row_ref.h"

// What an index remembers of its exports. Each volume has one file that is never changed, so exports need no
// writer's claim, and no job touches these files.
namespace windrow::index {

/// The form of a series of Bates numbers.
struct BatesSeries {
    std::string prefix;
    uint64_t digits = 0;

    std::string format(uint64_t number) const;
    auto members() { return std::tie(prefix, digits); }
};

class Index;

/// The start of an item's SHA-256, by which a later change shows.
uint32_t content_check(const Index& index, RowRef item);

struct ProducedDocument {
    ItemId id;
    uint32_t content_check = 0;
    uint64_t first = 0;
    uint64_t last = 0;
};

struct ProducedVolume {
    /// Of its folder.
    std::string name;
    BatesSeries series;
    uint64_t first = 0;
    /// One more than its last number.
    uint64_t end = 0;
    /// For each document in order: its id, and as varints its content check and how many numbers it takes.
    std::string documents = {};

    /// Appends a document, which takes the next numbers.
    void add(const Index& index, RowRef item, uint64_t numbers);
    void for_each_document(const std::function<void(const ProducedDocument&)>& take) const;

    void tagged_fields(auto&& field) {
        field(1, name);
        field(2, series.prefix);
        field(3, series.digits);
        field(4, first);
        field(5, end);
        field(6, documents);
    }
};

/// Oldest first. Throws DamageError if one is damaged or missing.
std::vector<ProducedVolume> read_produced_volumes(const Folder& index);

/// The volumes whose numbers have this prefix, in any letter case.
std::vector<ProducedVolume> read_produced_volumes(const Folder& index, std::string_view prefix);

/// Whether one of the volumes has just these documents under just these numbers. Throws UsageError if one of
/// them has used any of the numbers otherwise.
bool is_produced_already(const ProducedVolume& volume, const std::vector<ProducedVolume>& earlier);

/// Records the volume unless is_produced_already says so, and throws as that does. Of two exports that take
/// the same numbers at once, on any nodes, only one succeeds.
void add_produced_volume(const std::string& index, const ProducedVolume& volume);

}  // namespace windrow::index
