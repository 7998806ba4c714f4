#include "index/tags/marks.h"

#include <algorithm>

#include "base/checksum.h"
#include "index/tags/hash_chains.h"
#include "model/meta.h"

namespace windrow::index {
namespace {

/// Such as "!/b.eml!/c.pdf", or nothing for the source itself.
std::string_view below_source(std::string_view path) {
    return path.substr(std::min(path.find("!/"), path.size()));
}

uint64_t name_of_message(const Item& message) {
    std::string heading;
    for (const MetaField& field : parse_meta(message.meta)) {
        if (field.values.empty()) continue;
        if (field.name == "message_id") return hash64(field.values.front());
        if (field.name == "date" || field.name == "from" || field.name == "subject")
            (heading += field.values.front()) += '\n';
    }
    return heading.empty() ? 0 : hash64(heading);
}

/// The path of a message or record in a larger file is a position, which an edit of that file shifts.
uint64_t name_of_head(const Item& head) {
    if (head.parent && head.kind == Kind::message) return name_of_message(head);
    return head.parent && head.kind == Kind::record ? 0 : hash64(below_source(head.path));
}

Identity identify_alone(const Index& index, RowRef item) {
    const auto [catalog, row] = index.catalog(item);
    const auto bytes = load<uint64_t>(catalog.digests(row).sha256.bytes().data());
    const auto content = load<uint64_t>(catalog.fingerprint(row).content.bytes().data());
    return {.id = catalog.id(row),
            .bytes = bytes,
            .content = content != 0 ? content : bytes,
            .path = static_cast<uint32_t>(hash64(below_source(catalog.path(row).view())))};
}

}  // namespace

bool are_few_look_ups(const Index& index, size_t keys) {
    // A look-up unpacks a block of each segment's table, which takes as long as reading so many rows.
    constexpr uint64_t rows_in_a_look_up = 1000;
    return keys * index.segment_count() * rows_in_a_look_up <= index.live_rows();
}

std::vector<std::optional<RowRef>> find_items(const Index& index, std::span<const ItemId> ids) {
    std::vector<std::optional<RowRef>> rows(ids.size());
    if (are_few_look_ups(index, ids.size())) {
        index.storage().prefetch(ids.size(), [&](size_t at) { index.find(ids[at]); });
        for (size_t at = 0; at < ids.size(); ++at) rows[at] = index.find(ids[at]);
        return rows;
    }
    HashChains wanted(ids.size());
    for (const ItemId& id : ids) wanted.add(key_of(id));
    index.for_each_item([&](RowRef row) {
        const ItemId id = index.id(row);
        wanted.for_each(key_of(id), [&](uint32_t at) {
            if (ids[at] == id) rows[at] = row;
        });
    });
    return rows;
}

std::vector<Identity> identify(const Index& index, std::span<const RowRef> items, bool with_names) {
    uint64_t generation = 0;
    for (const Segment& segment : index.segments())
        generation = std::max(generation, segment.record().generation);

    std::vector<Identity> identities;
    identities.reserve(items.size());
    std::vector<size_t> members;
    std::vector<ItemId> families;
    for (const RowRef item : items) {
        Identity& identity = identities.emplace_back(identify_alone(index, item));
        identity.generation = static_cast<uint32_t>(generation);
        if (const ItemId family = index.family(item); family != identity.id) {
            members.push_back(identities.size() - 1);
            families.push_back(family);
        } else if (with_names) {
            identity.head_name = name_of_head(index.item(item));
        }
    }

    const std::vector<std::optional<RowRef>> heads = find_items(index, families);
    for (size_t at = 0; at < members.size(); ++at) {
        const std::optional<RowRef>& found = heads[at];
        const RowRef head = found ? *found : index.require(families[at]);
        Identity& member = identities[members[at]];
        // The last bit tells a member from a head, also if the head has no content.
        member.head_content = static_cast<uint32_t>(identify_alone(index, head).content) | 1;
        if (!with_names) continue;
        const Item head_item = index.item(head);
        const uint64_t head_name = name_of_head(head_item);
        member.head_name = head_name != 0 ? head_name : member.head_content;
        const std::string path = index.heading(items[members[at]]).path;
        member.name =
            static_cast<uint32_t>(hash64(path.substr(std::min(head_item.path.size(), path.size()))));
    }
    return identities;
}

void MarkWriter::add(const Mark& mark) {
    const bool is_new = mark.source != source_;
    if (is_new) source_ = mark.source;
    append_counted(bytes_, is_new ? mark.source : std::string_view());
    bytes_ += bytes_of(mark.identity);
}

}  // namespace windrow::index
