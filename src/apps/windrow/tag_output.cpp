#include "apps/windrow/tag_output.h"

#include <fmt/core.h>

#include "apps/windrow/table_output.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/time.h"
#include "base/utf8.h"
#include "index/format/places.h"
#include "index/tags/tags.h"

namespace windrow::apps {
namespace {

using index::TagState;

std::string_view action_of(const index::TagEdit& edit) {
    return edit.removes ? "remove" : edit.inherited == TagState::current ? "add" : "keep";
}

JsonWriter& write_author(JsonWriter& json, const index::TagChange& change) {
    json.key("time").string(format_utc(change.time)).key("user").string(change.user);
    return json.key("name").string_or_null(change.name);
}

JsonWriter& write_edit(JsonWriter& json, uint64_t number, const index::TagChange& change,
                       const index::TagEdit& edit) {
    write_author(json.key("change").number(number), change).key("action").string(action_of(edit));
    return json.key(edit.is_note ? "note" : "tag").string(edit.text);
}

std::string describe_author(const index::TagChange& change) {
    return format_utc(change.time) + "  " +
           (change.name.empty() ? change.user : fmt::format("{} ({})", change.name, change.user));
}

std::string describe_edit(const index::TagChange& change, const index::TagEdit& edit) {
    return fmt::format("{}  {} {}{}", describe_author(change), action_of(edit), edit.is_note ? "note: " : "",
                       edit.text);
}

std::string remark_on(TagState state) {
    return state == TagState::current ? "" : fmt::format("  (the item has {} since)", name_of(state));
}

}  // namespace

void print_tag_list(const index::Index& index, bool as_json) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    const std::vector<const index::Label*> labels = tags->labels(false);
    tags->prepare(labels);
    Table table{{{"tag", "Tag"},
                 {"items", "Items"},
                 {"changed", "Changed"},
                 {"moved", "Moved"},
                 {"missing", "Missing"}}};
    for (const index::Label* label : labels) {
        const index::TagCounts counts = tags->count(*label);
        if (counts.items + counts.missing > 0)
            table.rows.push_back(
                {"tag",
                 {std::string(label->text), counts.items, counts.changed, counts.moved, counts.missing}});
    }
    if (table.rows.empty() && !as_json) return print_line("No item has a tag.");
    print_table(table, as_json ? ReportFormat::json : ReportFormat::table);
}

void print_missing_tags(const index::Index& index, bool as_json) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    JsonWriter json;
    const auto print_if_missing = [&](const index::TagEvent& event) {
        if (!event.spots.empty()) return;
        const std::string id = event.mark.identity.id.hex();
        const std::string source = index::present_path(index.places().moves, std::string(event.mark.source));
        if (!as_json)
            return print_line(printable_line(
                fmt::format("{}  {}  {}", id, source, describe_edit(event.change, event.edit))));
        json.begin_object().key("id").string(id).key("source").string(source);
        print_line(write_edit(json, event.number, event.change, event.edit).end_object().take());
    };
    for (const bool are_notes : {false, true})
        tags->for_each_in_force(tags->labels(are_notes), print_if_missing);
}

void print_tag_log(const index::Index& index, bool as_json) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    JsonWriter json;
    uint64_t number = 0;
    for (const std::shared_ptr<const index::TagChange>& change : tags->log().changes()) {
        ++number;
        for (const index::TagEdit& edit : change->edits) {
            const uint64_t items = index::count_marks(edit.marks);
            print_line(as_json ? write_edit(json.begin_object(), number, *change, edit)
                                     .key("items")
                                     .number(items)
                                     .end_object()
                                     .take()
                               : printable_line(fmt::format("{}  ({})", describe_edit(*change, edit),
                                                            format_count(items, "item"))));
        }
    }
}

void print_tag_history(const index::Index& index, const std::vector<RowRef>& items, bool as_json) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    std::vector<std::pair<ItemId, RowRef>> by_id;
    by_id.reserve(items.size());
    for (const RowRef item : items) by_id.emplace_back(index.id(item), item);
    std::ranges::sort(by_id);
    JsonWriter json;
    for (const std::pair<ItemId, RowRef>& item : by_id) {
        const std::string id = item.first.hex();
        tags->for_each_event(item.second, [&](const index::TagEvent& event, TagState state) {
            if (!as_json)
                return print_line(
                    printable_line(id + "  " + describe_edit(event.change, event.edit) + remark_on(state)));
            write_edit(json.begin_object().key("id").string(id), event.number, event.change, event.edit);
            print_line(json.key("state").string(name_of(state)).end_object().take());
        });
    }
}

void print_tags(const index::Index& index, RowRef item) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    for (const bool are_notes : {false, true}) {
        const std::vector<index::Tags::Held> held = tags->held_by(item, are_notes);
        if (!held.empty())
            print(fmt::format("\n{} ({})\n", are_notes ? "Notes" : "Tags", format_count(held.size())));
        for (const index::Tags::Held& each : held)
            print_line(printable_line(fmt::format("  {}  {}{}", describe_author(*each.change),
                                                  each.label->text, remark_on(each.state))));
    }
}

}  // namespace windrow::apps
