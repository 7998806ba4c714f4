#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "review/criteria.h"
#include "review/volume_style.h"
#include "search/relations/copies.h"

// What an export leaves for later ones, in two files that lie beside the delivery and are never handed over:
// the volume's record, and the screen's.
namespace windrow::review {

/// Identifies a family across exports.
struct FamilyRecord {
    ItemId id;
    /// Of the head's bytes.
    Hash<16> version;
    /// Shared with its copies; none if it never folds.
    Hash<16> key;
    /// The members that have bytes. A password can make them more.
    uint64_t natives = 0;

    auto operator<=>(const FamilyRecord&) const = default;
    auto members() { return std::tie(id, version, key, natives); }
};

/// The head is the first member.
FamilyRecord describe_family(const index::Index& index, const search::Copies& copies,
                             std::span<const RowRef> members);

/// The Bates numbers under which a family went out. They are empty if they are not known.
struct BatesRange {
    std::string first;
    std::string last;
    FamilyRecord family;
    /// The first number of each of its documents.
    std::vector<std::string> documents = {};
    /// Of the custodians and locations that the other side was last told, or 0 if that is not known.
    uint64_t copies_hash = 0;

    auto operator<=>(const BatesRange&) const = default;
    auto members() { return std::tie(first, last, family, documents, copies_hash); }
};

/// It covers the volume and all that it came after.
struct VolumeRecord {
    struct Series {
        std::string prefix;
        uint64_t next_number = 0;

        auto members() { return std::tie(prefix, next_number); }
    };

    std::string prefix;
    uint64_t digits = 0;
    uint64_t next_number = 0;
    /// Sorted.
    std::vector<FamilyRecord> families;
    std::vector<Series> earlier_series = {};

    /// What a record of Windrow 0.4 or earlier lacks.
    struct Extension {
        /// One more than that of any volume that it came after. 0 in a record that lacks this part.
        uint64_t sequence = 0;
        bool has_screen = false;
        VolumeStyle style = {};
        std::vector<BatesRange> numbers = {};

        auto members() { return std::tie(sequence, has_screen, style, numbers); }
    } extension = {};

    /// Ties the screen's record to this one.
    uint64_t checksum = 0;

    bool is_old() const { return extension.sequence == 0; }
    /// The extension is packed after these.
    auto members() { return std::tie(prefix, digits, next_number, families, earlier_series); }
};

/// Why a family is kept back: any of the bits below.
using Reasons = uint8_t;
namespace reason {
constexpr Reasons screen = 1;
constexpr Reasons withheld_earlier = 2;
/// A member is a copy of a document in a withheld family.
constexpr Reasons copy = 4;
/// A member is in trouble, so the screen has not seen all of it.
constexpr Reasons unscreened = 8;
/// The reasons that lie in a family's own documents, and so reach their copies too.
constexpr Reasons privileged = screen | withheld_earlier;
constexpr Reasons all = privileged | copy | unscreened;
}  // namespace reason

struct ScreenRecord {
    struct Withheld {
        FamilyRecord family;
        /// If the family was withheld only as a copy, the document that it copies.
        ItemId original = {};

        auto operator<=>(const Withheld&) const = default;
        auto members() { return std::tie(family, original); }
    };

    struct Released {
        FamilyRecord family;
        /// What the release overrode.
        Reasons reasons = 0;

        auto operator<=>(const Released&) const = default;
        auto members() { return std::tie(family, reasons); }
    };

    std::vector<ScreenLine> lines;
    /// By this volume or an earlier one. A release does not take a family off this list.
    std::vector<Withheld> withheld;
    std::vector<Released> released;
    uint64_t volume_checksum = 0;

    auto members() { return std::tie(lines, withheld, released, volume_checksum); }
};

/// The files that lie beside a delivery's canonical folder.
std::string volume_record_path(const std::string& folder);
std::string screen_record_path(const std::string& folder);
std::string withheld_list_path(const std::string& folder);

/// Windrow 0.4 and earlier put the record inside the folder.
bool has_old_volume_record(const std::string& folder);
/// The folder is canonical. One that has no whole record is an Error.
VolumeRecord read_volume_record(const std::string& folder);
/// Returns its checksum.
uint64_t write_volume_record(const std::string& path, const VolumeRecord& record);

ScreenRecord read_screen_record(const std::string& path);
void write_screen_record(const std::string& path, const ScreenRecord& record);

}  // namespace windrow::review
