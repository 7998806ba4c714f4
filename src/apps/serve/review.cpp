#include "apps/serve/review.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/serve/items.h"
#include "apps/serve/json_body.h"
#include "apps/serve/selection.h"
#include "base/ascii.h"
#include "base/quantity.h"
#include "review/tags/related_items.h"

namespace windrow::apps {
namespace {

using Action = index::TagOrder::Action;

template <class Change>
Response change_in_turn(Readers& readers, Change change) {
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    return readers.read(change);
}

std::string require_name(const JsonBody& body) {
    std::string name(trim(body.text("name")));
    if (name.empty()) throw UsageError("a change needs the `name` of the person who makes it");
    return name;
}

/// Without their items.
std::vector<index::TagOrder> read_orders(const JsonBody& body) {
    std::vector<index::TagOrder> orders;
    for (const std::string& name : body.texts("add"))
        orders.push_back({Action::add, index::check_tag_name(name)});
    for (const std::string& name : body.texts("remove"))
        orders.push_back({Action::remove, index::check_tag_name(name)});
    if (body.flag("remove_notes")) orders.push_back({Action::remove_notes});
    if (body.has("note")) orders.push_back({Action::add_note, body.text("note", SIZE_MAX)});
    if (orders.empty()) throw UsageError("say what to do: `add`, `remove`, `note` or `remove_notes`");
    return orders;
}

std::vector<RowRef> choose_items(const Request& request, const JsonBody& body, const Reader& reader) {
    if (body.has("ids") == !request.parameters.empty())
        throw UsageError("choose the items either by `ids`, or by `q` and filters");
    std::vector<RowRef> items;
    if (body.has("ids")) {
        for (const std::string& id : body.texts("ids")) items.push_back(require_item(reader.index, id));
        std::ranges::sort(items);
        items.erase(std::unique(items.begin(), items.end()), items.end());
    } else {
        items = review::rows_of(Selection(request, reader, false).hits());
    }
    if (const std::optional<uint64_t> expected = body.number("expected", 0, UINT64_MAX);
        expected && *expected != items.size())
        throw HttpError(Http::conflict,
                        fmt::format("the search now has {}, not {}, so nothing was changed",
                                    format_count(items.size(), "hit"), format_count(*expected)));
    return review::add_relatives(reader.index, std::move(items),
                                 {body.flag("families"), body.flag("copies")});
}

JsonWriter& write_author(JsonWriter& json, const index::TagChange& change) {
    json.key("by").string(change.name.empty() ? change.user : change.name);
    return json.key("time").string(format_utc(change.time));
}

}  // namespace

void write_tag_names(JsonWriter& json, const TagList& tags, RowRef item) {
    json.begin_array();
    for (const auto& tag : tags) {
        if (std::ranges::binary_search(tag->items, item)) json.string(tag->name);
    }
    json.end_array();
}

Response get_tags(const Request& request, const Reader& reader) {
    const TagList tags = reader.snapshot.tags.list();
    JsonWriter json;
    json.begin_object().key("tags").begin_array();
    for (const auto& tag : tags) {
        if (!tag->items.empty())
            json.begin_object()
                .key("value")
                .string(tag->name)
                .key("count")
                .number(tag->items.size())
                .end_object();
    }
    json.end_array().key("items").begin_object();
    for (const std::string& id : request.texts("id"))
        write_tag_names(json.key(id), tags, require_item(reader.index, id));
    return {json.end_object().end_object().take()};
}

Response get_item_tags(const Request&, const Reader& reader, RowRef item) {
    const std::shared_ptr<const index::Tags> tags = reader.index.tags();
    JsonWriter json;
    json.begin_object();
    for (const bool are_notes : {false, true}) {
        json.key(are_notes ? "notes" : "tags").begin_array();
        for (const index::Tags::Held& held : tags->held_by(item, are_notes)) {
            json.begin_object().key("text").string(held.label->text).key("state").string(name_of(held.state));
            write_author(json, *held.change).end_object();
        }
        json.end_array();
    }
    return {json.end_object().take()};
}

Response get_searches(const Request&, const Reader& reader) {
    const std::shared_ptr<const index::Tags> tags = reader.index.tags();
    std::map<std::string, const index::TagChange*> latest;
    for (const auto& change : tags->log().changes()) {
        if (change->search) latest[index::tag_key(change->search->title)] = change.get();
    }
    JsonWriter json;
    json.begin_object().key("searches").begin_array();
    for (const auto& [key, change] : latest) {
        if (change->search->parameters.empty()) continue;
        json.begin_object().key("title").string(change->search->title);
        write_author(json.key("parameters").string(change->search->parameters), *change).end_object();
    }
    return {json.end_array().end_object().take()};
}

Response post_tags(const Request& request, Readers& readers) {
    const JsonBody body(
        request.body, "a change of tags", R"({"name": "Ann Lee", "add": ["hot"], "ids": ["…"]})",
        {"name", "add", "remove", "note", "remove_notes", "ids", "families", "copies", "expected"});
    index::TagRequest change{read_orders(body), require_name(body)};
    return change_in_turn(readers, [&](const Reader& reader) {
        const std::vector<RowRef> items = choose_items(request, body, reader);
        for (index::TagOrder& order : change.orders) order.items = items;
        reader.snapshot.tags.change(change);
        JsonWriter json;
        return Response{json.begin_object().key("items").number(items.size()).end_object().take()};
    });
}

Response post_search(const Request& request, Readers& readers) {
    constexpr size_t longest_title = 200;
    constexpr size_t longest_parameters = size_t{64} << 10;
    const JsonBody body(request.body, "a saved search",
                        R"({"name": "Ann Lee", "title": "Prices", "parameters": "q=price"})",
                        {"name", "title", "parameters"});
    const index::SavedSearch search{std::string(trim(body.text("title", longest_title))),
                                    body.text("parameters", longest_parameters)};
    if (search.title.empty() || !body.has("parameters"))
        throw UsageError("a saved search needs a `title`, and `parameters`, which are empty to delete it");
    const index::TagRequest change{.name = require_name(body), .search = search};
    return change_in_turn(readers, [&](const Reader& reader) {
        reader.snapshot.tags.change(change);
        return get_searches(request, reader);
    });
}

}  // namespace windrow::apps
