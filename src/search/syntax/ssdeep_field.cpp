#include "search/syntax/ssdeep_field.h"

#include <fmt/core.h>

#include <set>

#include "analysis/keys/cull_keys.h"
#include "analysis/similarity/ssdeep.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/parsing.h"

namespace windrow::search {
namespace {

bool has_hashes(const index::Index& index) {
    const KeyRange keys = KeyRange::starting_with(analysis::make_key(analysis::CullKey::ssdeep));
    for (uint32_t segment = 0; segment < index.segments().size(); ++segment) {
        if (index.entries(segment, keys).next()) return true;
    }
    return false;
}

std::string hash_of_item(const index::Index& index, const ItemId& id) {
    const std::optional<RowRef> row = index.find(id);
    if (!row) throw UsageError(fmt::format("ssdeep: the index has no item {}", id.hex()));
    std::string hash = analysis::ssdeep_of(index.item(*row));
    if (hash.empty()) throw UsageError(fmt::format("ssdeep: the item {} has no ssdeep hash", id.hex()));
    return hash;
}

}  // namespace

RowFinder read_ssdeep_field(std::string_view value) {
    value = trim(value);
    const size_t tilde = value.find('~');
    const std::string_view subject = value.substr(0, tilde);
    const int least_score =
        tilde == std::string_view::npos ? 1 : exact_number<int>(value.substr(tilde + 1)).value_or(0);
    if (least_score < 1 || least_score > 100)
        throw UsageError("the least score, after ~, is a number from 1 to 100");
    const std::optional<ItemId> id = ItemId::parse(subject);
    if (!id && analysis::ssdeep_keys(subject).empty())
        throw UsageError("ssdeep: takes an item's id or an ssdeep hash, such as 96:s4Ud1Lj96tHH:s4Ud1L");

    return [id, least_score, given = std::string(subject)](const index::Index& index,
                                                           const std::function<void(RowRef)>& take) {
        if (!has_hashes(index)) throw UsageError("this index has no ssdeep hashes; update it with --ssdeep");
        const std::string hash = id ? hash_of_item(index, *id) : given;
        std::set<RowRef> candidates;
        for (const std::string& key : analysis::ssdeep_keys(hash)) {
            index.for_each_entry(
                KeyRange::exactly(key),
                [&](const std::string&, RowRef row, const index::Posting&) { candidates.insert(row); });
        }
        for (const RowRef row : candidates) {
            if (analysis::compare_ssdeep(hash, analysis::ssdeep_of(index.item(row))) >= least_score)
                take(row);
        }
    };
}

}  // namespace windrow::search
