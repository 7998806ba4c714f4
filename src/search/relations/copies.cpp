#include "search/relations/copies.h"

#include <algorithm>
#include <set>

#include "analysis/keys/cull_keys.h"
#include "base/checksum.h"
#include "index/format/places.h"
#include "index/read/merged_entries.h"
#include "model/chat_export.h"
#include "search/custodians.h"

namespace windrow::search {
namespace {

Hash<16> combine(std::string_view parts) {
    return load<Hash<16>>(hash128(parts).data());
}

uint64_t count_trouble(const index::Index& index, const Item& item) {
    uint64_t count = item.outcome.ok() ? 0 : 1;
    if (item.children == 0 || (item.kind == Kind::container && item.family == item.id)) return count;
    for (const RowRef row : index.children(item)) count += count_trouble(index, index.item(row));
    return count;
}

}  // namespace

/// The one to keep comes first: that with the fewest members in trouble, then by its custodian's priority, by
/// when its source arrived, and by where it was first found.
void Copies::sort_copies(std::vector<RowRef>& rows) const {
    if (rows.size() < 2) return;
    const std::vector<std::string>& priority = index_.schema().cull.priority;
    std::vector<std::tuple<uint64_t, ptrdiff_t, uint64_t, std::string, size_t, std::string, ItemId, RowRef>>
        places;
    places.reserve(rows.size());
    for (const RowRef row : rows) {
        const Item item = index_.item(row);
        places.emplace_back(
            count_trouble(index_, item), find_custodian(priority, item.custodian) - priority.begin(),
            arrivals_.of(item.source), index::recorded_path(index_.places().moves, item.source),
            item.path.size(), item.path, item.id, row);
    }
    std::ranges::sort(places);
    std::ranges::transform(places, rows.begin(), [](const auto& place) { return std::get<RowRef>(place); });
}

Hash<16> Copies::digest(RowRef item) const {
    return digest(item, index_.item(item));
}

Hash<16> Copies::digest(RowRef row, const Item& item) const {
    const Hash<16> own = index_.fingerprint(row).content;
    if (!own || own == analysis::digest_of_bytes(item) || item.children == 0) return own;

    std::vector<std::string> attachments;
    for (const RowRef at : index_.children(item)) {
        const Item child = index_.item(at);
        Hash<16> content = digest(at, child);
        // A message that is sound gave all the bytes that its attachment's reader then failed on.
        if (!content && (child.outcome.status == Status::corrupt || child.outcome.status == Status::crashed))
            content = analysis::digest_of_bytes(child);
        // Most chat exports lack their files. The day's own text names each, with its sender and its time.
        if (!content && child.size == 0 && item.type == chat_types::day) content = own;
        if (!content) return analysis::digest_of_bytes(item);
        // Each store has its own way to name attached messages and the pictures in a body.
        const bool name_counts = child.kind != Kind::message && child.kind != Kind::image;
        const uint64_t name = name_counts ? index_.fingerprint(at).name : 0;
        attachments.push_back(std::string(content.bytes()) += bytes_of(name));
    }
    std::ranges::sort(attachments);
    std::string all(own.bytes());
    for (const std::string& attachment : attachments) all += attachment;
    return combine(all);
}

Hash<16> Copies::key(RowRef head) const {
    return key(head, index_.item(head));
}

Hash<16> Copies::key(RowRef row, const Item& item) const {
    if (item.family != item.id) return {};
    const Hash<16> content = digest(row, item);
    if (!content || index_.schema().cull.scope != "custodian") return content;
    return combine(std::string(content.bytes()) += item.custodian);
}

const std::vector<RowRef>& Copies::copies(RowRef item) const {
    const ItemId family = index_.family(item);
    if (family == index_.id(item)) return group_of_head(item).heads;

    // Two equal attachments of one message stay two: each stands for the one in the same place among them.
    const Item member = index_.item(item);
    const auto twins_in = [&, content = digest(item, member)](const Item& parent) {
        std::vector<RowRef> twins = index_.children(parent);
        std::erase_if(twins, [&](RowRef child) { return digest(child) != content; });
        return twins;
    };
    const RowRef parent = index_.require(member.parent);
    const std::vector<RowRef> parents = copies(parent);
    if (parents.size() == 1) return answer_ = {item};
    const std::vector<RowRef> own = twins_in(index_.item(parent));
    const size_t place = std::ranges::find(own, item) - own.begin();
    answer_.clear();
    for (const RowRef each : parents) {
        if (const auto twins = twins_in(index_.item(each)); place < twins.size())
            answer_.push_back(twins[place]);
    }
    return answer_;
}

RowRef Copies::head_of(RowRef item) const {
    const ItemId family = index_.family(item);
    return family == index_.id(item) ? item : index_.require(family);
}

Copies::Group Copies::make_group(std::vector<RowRef> heads) const {
    sort_copies(heads);
    std::set<std::string> names;
    for (const RowRef head : heads) names.insert(index_.item(head).custodian);
    names.erase("");
    return {std::move(heads), {names.begin(), names.end()}};
}

const Copies::Group& Copies::group_of_head(RowRef head) const {
    if (const auto* known = groups_.find(head)) return **known;
    if (const std::vector<RowRef> rows = candidates(head); rows.size() > 1) {
        std::map<Hash<16>, std::vector<RowRef>> by_key;
        for (const RowRef row : rows) {
            if (index_.family(row) == index_.id(row)) by_key[key(row)].push_back(row);
        }
        groups_.make_room(rows.size());
        for (auto& [shared, heads] : by_key) {
            const auto group = std::make_shared<const Group>(make_group(std::move(heads)));
            for (const RowRef each : group->heads) groups_.put(each, group);
        }
        if (const auto* found = groups_.find(head)) return **found;
    }
    return lone_ = make_group({head});
}

std::vector<std::string> Copies::custodians(RowRef item) const {
    return group_of_head(head_of(item)).custodians;
}

std::vector<RowRef> Copies::identical(RowRef item) const {
    const Hash<16> content = digest(item);
    if (!content) return {item};
    std::vector<RowRef> rows = candidates(item);
    std::erase_if(rows, [&](RowRef row) { return digest(row) != content; });
    sort_copies(rows);
    return rows;
}

std::vector<RowRef> Copies::candidates(RowRef row) const {
    // A look-up unpacks a block of some thousand keys, so for many it is cheaper to read them all once.
    constexpr uint64_t rows_for_each_lookup = 200;
    const Hash<16> content = index_.fingerprint(row).content;
    if (!content) return {};
    if (!rings_ && ++lookups_ > 1 + index_.live_rows() / rows_for_each_lookup) load_all_candidates();

    std::vector<RowRef> rows;
    if (!rings_) {
        index_.for_each_entry(
            KeyRange::exactly(analysis::copy_key(content)),
            [&](const std::string&, RowRef each, const index::Posting&) { rows.push_back(each); });
        return rows;
    }
    for (RowRef at = row; rows.empty() || at != row;) {
        rows.push_back(at);
        const auto link = std::ranges::lower_bound(*rings_, std::pair(at, RowRef()));
        if (link != rings_->end() && link->first == at) at = link->second;
    }
    return rows;
}

void Copies::load_all_candidates() const {
    index::MergedEntries entries(index_,
                                 KeyRange::starting_with(analysis::make_key(analysis::CullKey::copy)));
    std::vector<std::pair<RowRef, RowRef>> rings;
    std::vector<RowRef> rows;
    while (!entries.done()) {
        rows.clear();
        for (const std::string shared = entries.key(); !entries.done() && entries.key() == shared;
             entries.next()) {
            if (!index_.is_removed(entries.row())) rows.push_back(entries.row());
        }
        for (size_t at = 0; rows.size() > 1 && at < rows.size(); ++at)
            rings.emplace_back(rows[at], rows[(at + 1) % rows.size()]);
    }
    std::ranges::sort(rings);
    rings_ = std::move(rings);
}

}  // namespace windrow::search
