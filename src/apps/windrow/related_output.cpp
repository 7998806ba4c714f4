#include "apps/windrow/related_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/read/whole_text.h"
#include "model/schema.h"
#include "search/relations/entity_list.h"
#include "search/relations/relations.h"

namespace windrow::apps {
namespace {

constexpr size_t most_printed = 20;

/// No item is in two of the first three lists.
struct Related {
    Related(const index::Index& index, RowRef item) : relations(index) {
        copies = relations.copies.copies(item);
        std::set<RowRef> listed(copies.begin(), copies.end());
        for (const RowRef row : relations.copies.identical(item)) {
            if (listed.insert(row).second) identical.push_back(row);
        }
        near_copies = relations.near_copies.find(item);
        std::erase_if(near_copies, [&](const search::NearCopy& copy) { return listed.contains(copy.item); });
        thread = relations.threads.members(item);
        if (index.schema().cull.entities && index.schema().text)
            entities = search::list_entities(index, item);
    }

    search::Relations relations;
    std::vector<RowRef> copies;
    std::vector<RowRef> identical;
    std::vector<search::NearCopy> near_copies;
    std::vector<search::ThreadMember> thread;
    Meta entities;
};

JsonWriter& begin_item(JsonWriter& json, const Item& item) {
    json.begin_object().key("id").string(item.id.hex());
    json.key("source").string(item.source).key("path").string(item.path);
    return json.key("custodian").string_or_null(item.custodian);
}

JsonWriter& write_inclusive(JsonWriter& json, const Related& related, RowRef item) {
    const std::optional<bool> inclusive = related.relations.inclusive.is_inclusive(item);
    return inclusive ? json.key("inclusive").boolean(*inclusive) : json.key("inclusive").string_or_null("");
}

std::string place_of(const Item& item) {
    return item.custodian.empty() ? index::location_of(item)
                                  : item.custodian + ": " + index::location_of(item);
}

std::string heading_of(const Item& item) {
    std::string heading;
    const Meta meta = parse_meta(item.meta);
    for (const std::string_view name : {"date", "from", "subject"}) {
        const auto field = std::ranges::find(meta, name, &MetaField::name);
        if (field != meta.end()) heading += (heading.empty() ? "" : "  ") + field->values.front();
    }
    return heading.empty() ? place_of(item) : heading;
}

template <class Entry, class Describe>
void print_section(std::string_view title, const std::vector<Entry>& entries, Describe describe) {
    if (entries.empty()) return;
    print(fmt::format("\n{} ({})\n", title, format_count(entries.size())));
    for (size_t number = 0; number < std::min(entries.size(), most_printed); ++number)
        print_line("  " + printable_line(describe(entries[number])));
    if (entries.size() > most_printed)
        print_line(
            fmt::format("  and {} more, which --json lists", format_count(entries.size() - most_printed)));
}

}  // namespace

void write_related(JsonWriter& json, const index::Index& index, RowRef item) {
    const Related related(index, item);
    write_inclusive(json, related, item).key("copies").begin_array();
    for (const RowRef row : related.copies)
        begin_item(json, index.item(row)).key("kept").boolean(row == related.copies.front()).end_object();
    json.end_array().key("identical").begin_array();
    for (const RowRef row : related.identical) begin_item(json, index.item(row)).end_object();
    json.end_array().key("near_copies").begin_array();
    for (const search::NearCopy& copy : related.near_copies)
        begin_item(json, index.item(copy.item)).key("similarity").real(copy.similarity).end_object();
    json.end_array().key("thread").begin_array();
    for (const search::ThreadMember& member : related.thread) {
        write_inclusive(begin_item(json, index.item(member.item)), related, member.item).key("answers");
        json.string_or_null(member.parent ? index.id(*member.parent).hex() : "").end_object();
    }
    write_meta(json.end_array().key("entities"), related.entities);
}

void print_related(const index::Index& index, RowRef item) {
    constexpr uint32_t deepest_indent = 10;
    const Related related(index, item);
    const auto placed = [&](RowRef row) { return index.id(row).hex() + "  " + place_of(index.item(row)); };
    if (related.copies.size() > 1) print_section("Copies, the kept one first", related.copies, placed);
    print_section("Identical, but not folded with it", related.identical, placed);
    print_section("Near copies", related.near_copies, [&](const search::NearCopy& copy) {
        return fmt::format("{}  ({:.0f}%)", placed(copy.item), 100 * copy.similarity);
    });
    const auto indented = [&](const search::ThreadMember& member) {
        const std::string indent(size_t{2} * std::min(member.depth, deepest_indent), ' ');
        return index.id(member.item).hex() + "  " + indent + heading_of(index.item(member.item)) +
               (related.relations.inclusive.is_inclusive(member.item).value_or(false) ? "  (inclusive)" : "");
    };
    if (related.thread.size() > 1) print_section("Thread", related.thread, indented);
    for (const MetaField& kind : related.entities)
        print_section("Entities: " + kind.name, kind.values, [](const std::string& text) { return text; });
}

}  // namespace windrow::apps
