#include "review/split_sets.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "extract/digest/digests.h"
#include "extract/identify/file_types.h"
#include "index/format2/later_volume.h"
#include "index/read/journal.h"
#include "model/field_table.h"
#include "model/meta.h"
#include "model/sink.h"
#include "model/split_set.h"

namespace windrow::review {
namespace {

/// How the names of a set's volumes end.
struct Numbering {
    std::string_view first;
    std::string_view second;
    /// Of any later one that may lack a mark in its bytes: # stands for a digit, and ? for a letter.
    std::string_view later;
    /// Whether the formats join such a set, if it is of top-level files.
    bool is_joined = false;
};

constexpr auto numberings = std::to_array<Numbering>({
    {".001", ".002", ".###", true},
    {".z01", ".z02", ".z##", true},
    {".z01", ".zip", ".zip", true},
    {".rar", ".r00", ".r##", true},
    {".part1.rar", ".part2.rar", {}},
    {".part01.rar", ".part02.rar", {}},
    {".part001.rar", ".part002.rar", {}},
    // As split(1) and its like name them.
    {".aa", ".ab", ".a?"},
    {".00", ".01", ".##"},
    {".01", ".02", ".##"},
    {".000", ".001", ".###"},
    {".0001", ".0002", ".####"},
});

bool ends_as(std::string_view path, std::string_view pattern) {
    return !pattern.empty() && path.size() > pattern.size() &&
           std::equal(pattern.rbegin(), pattern.rend(), path.rbegin(), [](char wanted, char c) {
               return wanted == '#' ? is_digit(c) : wanted == '?' ? is_letter(c) : wanted == to_lower(c);
           });
}

bool is_flagged_as_later_volume(const Item& item) {
    return !item.outcome.ok() && std::ranges::any_of(parse_meta(item.meta), [](const MetaField& field) {
        return field.name == built_in_info(Field::flag).name &&
               std::ranges::count(field.values, flags::later_volume) > 0;
    });
}

}  // namespace

bool SplitSets::is_first_volume(const Item& item) {
    return item.kind == Kind::container && std::ranges::any_of(numberings, [&](const Numbering& numbering) {
               return ends_as(item.path, numbering.first) &&
                      find_beside(item, numbering.first.size(), numbering.second);
           });
}

bool SplitSets::is_read_as_joined(const Item& first) const {
    const std::optional<RowRef> set =
        index_.find(extract::child_id(first.parent, inner_set_bit | first.locator));
    return set && index_.item(*set).outcome.ok();
}

bool SplitSets::is_later_volume(const Item& item) {
    if (item.parent && (item.locator & (inner_set_bit | lost_slice_bit)) == inner_set_bit) return true;
    if (is_flagged_as_later_volume(item) || index::format2::is_later_volume(item.outcome)) return true;
    return std::ranges::any_of(numberings, [&](const Numbering& numbering) {
        if (!ends_as(item.path, numbering.later) || ends_as(item.path, numbering.first)) return false;
        const std::optional<Item> first = find_beside(item, numbering.later.size(), numbering.first);
        // Scanned pages and mailboxes are numbered so too, and each is whole.
        if (!first || first->kind != Kind::container || first->type == extract::types::mbox) return false;
        return is_trouble(first->outcome.status) ||
               (numbering.is_joined && !item.parent && first->children > 0);
    });
}

std::optional<Item> SplitSets::find_beside(const Item& item, size_t cut, std::string_view ending) {
    if (item.parent) {
        const std::map<std::string, RowRef>& volumes = volumes_in(item.parent);
        const auto found = volumes.find(to_lower(item.path.substr(0, item.path.size() - cut)) += ending);
        return found == volumes.end() ? std::nullopt : std::optional(index_.item(found->second));
    }
    std::string capitals(ending);
    for (char& c : capitals) c = is_letter(c) ? static_cast<char>(c & ~0x20) : c;
    for (const std::string_view each : {ending, std::string_view(capitals)}) {
        const index::SourceHistory history =
            index::read_history(index_, item.source.substr(0, item.source.size() - cut) += each);
        if (history.current() != nullptr) return index_.item(history.current()->item());
    }
    return std::nullopt;
}

const std::map<std::string, RowRef>& SplitSets::volumes_in(const ItemId& parent) {
    if (const auto* known = volumes_.find(parent)) return *known;
    std::map<std::string, RowRef> volumes;
    for (const RowRef row : index_.children(index_.item(index_.require(parent)))) {
        const std::string path = index_.item(row).path;
        const auto fits = [&](const Numbering& each) {
            return ends_as(path, each.first) || ends_as(path, each.second);
        };
        if (std::ranges::any_of(numberings, fits)) volumes.emplace(to_lower(path), row);
    }
    volumes_.make_room(1);
    return volumes_.put(parent, std::move(volumes));
}

}  // namespace windrow::review
