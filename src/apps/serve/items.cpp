#include "apps/serve/items.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "apps/common/item_output.h"
#include "apps/serve/pictures.h"
#include "base/utf8.h"
#include "index/read/item_tree.h"
#include "index/read/thumbnails.h"
#include "model/meta.h"
#include "model/schema.h"
#include "search/columns/columns.h"
#include "search/columns/likeness.h"
#include "search/relations/relations.h"
#include "search/telling_words.h"

namespace windrow::apps {
namespace {

constexpr uint64_t most_related = 500;

struct Relative {
    RowRef row;
    /// In a family or thread.
    uint64_t depth = 0;
    /// Of a near copy.
    double similarity = 0;
};

std::string_view first_value(const Meta& meta, std::string_view name) {
    constexpr size_t longest = 500;
    const auto field = std::ranges::find(meta, name, &MetaField::name);
    if (field == meta.end() || field->values.empty()) return {};
    const std::string_view value = field->values[0];
    return value.substr(0, character_start(value, longest));
}

void add_family(const Reader& reader, const ItemId& family, Relative member, std::vector<Relative>& all) {
    reader.check();
    const Item item = reader.index.item(member.row);
    if (item.family != family) return;
    all.push_back(member);
    for (const RowRef child : reader.index.children(item))
        add_family(reader, family, {child, member.depth + 1}, all);
}

/// Those that fold with it, the kept one first, and then the others with the same content.
std::vector<RowRef> copies_of(const index::Index& index, RowRef row) {
    const search::Copies copies(index);
    std::vector<RowRef> all = copies.copies(row);
    std::set<RowRef> listed(all.begin(), all.end());
    std::ranges::copy_if(copies.identical(row), std::back_inserter(all),
                         [&](RowRef each) { return listed.insert(each).second; });
    return all;
}

std::vector<Relative> relatives_of(const Request& request, const Reader& reader, RowRef row) {
    enum Relation { family, children, copies, near_copies, thread };
    constexpr std::array<std::string_view, 5> names = {"family", "children", "copies", "near_copies",
                                                       "thread"};
    const Item item = reader.index.item(row);
    std::vector<Relative> all;
    switch (request.choice("relation", names)) {
        case family: add_family(reader, item.family, {reader.index.require(item.family)}, all); break;
        case children:
            for (const RowRef child : reader.index.children(item)) all.push_back({child});
            break;
        case copies:
            for (const RowRef copy : copies_of(reader.index, row)) all.push_back({copy});
            break;
        case near_copies: {
            std::vector<RowRef> exact = copies_of(reader.index, row);
            std::ranges::sort(exact);
            for (const search::NearCopy& copy : search::NearCopies(reader.index).find(row)) {
                if (!std::ranges::binary_search(exact, copy.item))
                    all.push_back({copy.item, 0, copy.similarity});
            }
            break;
        }
        case thread:
            for (const search::ThreadMember& member : search::Threads(reader.index).members(row))
                all.push_back({member.item, member.depth});
            break;
    }
    return all;
}

}  // namespace

RowRef require_item(const index::Index& index, std::string_view id) {
    const std::optional<ItemId> parsed = ItemId::parse(id);
    const std::optional<RowRef> row = parsed ? index.find(*parsed) : std::nullopt;
    if (!row) throw HttpError(Http::not_found, "there is no such item");
    return *row;
}

void require_stored_text(const index::Index& index) {
    if (!index.schema().text)
        throw HttpError(Http::conflict,
                        "this index keeps no text, so the server gives neither texts nor files");
}

void write_summary_members(JsonWriter& json, const index::Index& index, RowRef row) {
    const Item item = index.item(row);
    const Meta meta = parse_meta(item.meta);
    const std::string_view subject = first_value(meta, "subject");
    const std::string_view title = first_value(meta, "title");
    const std::string_view sender = first_value(meta, "from");
    json.key("id").string(item.id.hex()).key("name").string(item.name()).key("path").string(item.path);
    json.key("kind").string(name_of(item.kind)).key("type").string(item.type).key("size").number(item.size);
    json.key("status").string(name_of(item.outcome.status)).key("custodian").string_or_null(item.custodian);
    json.key("children").number(item.children);
    json.key("title").string_or_null(title.empty() ? subject : title);
    json.key("by").string_or_null(sender.empty() ? first_value(meta, "author") : sender);
    json.key("date").string_or_null(first_value(meta, "date"));
    json.key("thumbnails").number(index::count_thumbnails(index, row));
}

Response get_item(const Request&, const Reader& reader, RowRef item) {
    const index::Index& index = reader.index;
    JsonWriter json;
    ItemPrinter(index, std::nullopt, false).write_members(json.begin_object(), index, item);
    const std::vector<Item> lineage = index::lineage_of(index, item);
    const auto head = std::ranges::find(lineage, lineage.back().family, &Item::id);
    json.key("folder").string(search::plain_folder_of(index, head == lineage.end() ? lineage.back() : *head));
    json.key("has_pages").boolean(index.schema().text && has_pages(lineage.back()));
    json.key("lineage").begin_array();
    for (const Item& each : lineage) {
        write_summary_members(json.begin_object(), index, index.require(each.id));
        json.end_object();
    }
    return {json.end_array().end_object().take()};
}

Response get_related(const Request& request, const Reader& reader, RowRef item) {
    const uint64_t limit = request.number("limit", 50, most_related);
    const std::vector<Relative> all = relatives_of(request, reader, item);
    uint64_t start = request.number("start", 0);
    if (const auto own = std::ranges::find(all, item, &Relative::row);
        request.flag("around") && own != all.end()) {
        const auto place = static_cast<uint64_t>(own - all.begin());
        start = std::min(place - std::min(place, limit / 2), all.size() - std::min(all.size(), limit));
    }
    const uint64_t end = start + limit;
    JsonWriter json;
    json.begin_object().key("total").number(all.size()).key("start").number(start).key("items").begin_array();
    for (uint64_t at = start; at < std::min<uint64_t>(end, all.size()); ++at) {
        write_summary_members(json.begin_object(), reader.index, all[at].row);
        if (all[at].similarity > 0) json.key("similarity").real(all[at].similarity);
        json.key("depth").number(all[at].depth).end_object();
    }
    return {json.end_array().end_object().take()};
}

Response get_alike(const Request&, const Reader& reader, RowRef item) {
    constexpr size_t most_words = 12;
    const index::Index& index = reader.index;
    require_stored_text(index);
    const std::string id = index.id(item).hex();
    const ColumnField* clusters = index.schema().find_column(search::cluster_field);
    std::string query = "like:" + id;
    if (clusters == nullptr || clusters->maker != search::cluster_maker ||
        search::values_of(index, *clusters, item).empty()) {
        search::Postings postings(index, {.check = reader.check});
        const std::vector<std::string> words = search::find_telling_words(postings, item, most_words);
        if (words.empty()) throw HttpError(Http::conflict, "this item has no words that another has");
        query = fmt::format(R"(("{}") NOT copies:{})", fmt::join(words, R"(" OR ")"), id);
    }
    JsonWriter json;
    return {json.begin_object().key("query").string(query).end_object().take()};
}

Response get_thumbnail(const Request& request, const Reader& reader, RowRef item) {
    constexpr std::array<std::string_view, 2> sizes = {"small", "large"};
    const auto size = static_cast<index::ThumbnailSize>(request.choice("size", sizes));
    std::string picture = index::read_thumbnail(reader.index, item, size, request.number("page", 1) - 1);
    if (picture.empty()) throw HttpError(Http::not_found, "there is no such thumbnail");
    return {std::move(picture), "image/jpeg"};
}

}  // namespace windrow::apps
