#include <fmt/core.h>

#include <algorithm>

#include "apps/windrow/criteria_options.h"
#include "apps/windrow/tag_commands.h"
#include "apps/windrow/tag_output.h"
#include "base/ascii.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/remote/open_folder.h"
#include "index/tags/tag_writer.h"
#include "review/tags/related_items.h"
#include "review/tags/tag_import.h"

namespace windrow::apps {
namespace {

using Action = index::TagOrder::Action;

bool has_any(const Arguments& arguments, std::initializer_list<std::string_view> options) {
    return std::ranges::any_of(options, [&](std::string_view option) { return arguments.has(option); });
}

/// Without their items.
std::vector<index::TagOrder> read_orders(const Arguments& arguments) {
    std::vector<index::TagOrder> orders;
    for (const std::string& name : all_values(arguments, "add"))
        orders.push_back({Action::add, index::check_tag_name(name)});
    for (const std::string& name : all_values(arguments, "remove"))
        orders.push_back({Action::remove, index::check_tag_name(name)});
    if (arguments.has("remove-notes")) orders.push_back({Action::remove_notes});
    for (const std::string& text : all_values(arguments, "note")) orders.push_back({Action::add_note, text});
    return orders;
}

std::vector<RowRef> with_relatives(const index::Index& index, std::vector<RowRef> items,
                                   const Arguments& arguments) {
    return review::add_relatives(index, std::move(items),
                                 {arguments.has("families"), arguments.has("copies")});
}

std::vector<RowRef> choose_items(const index::Index& index, const Arguments& arguments) {
    const review::Criteria criteria = read_criteria(arguments, false);
    require_query(criteria);
    review::Selector selector(index, criteria, {.scores = false});
    selector.require_sound_terms();
    selector.warn();
    return with_relatives(index, review::rows_of(selector.fold(selector.hits())), arguments);
}

/// Notes are summed up, since an import may hold thousands.
void print_outcome(const std::vector<index::TagOrder>& orders, const std::vector<uint64_t>& counts,
                   uint64_t items, bool as_json) {
    std::map<Action, std::map<std::string, uint64_t>> sums;
    for (size_t at = 0; at < orders.size(); ++at)
        sums[orders[at].action][orders[at].action == Action::add_note ? "" : orders[at].text] += counts[at];
    if (as_json) {
        JsonWriter json;
        json.begin_object().key("items").number(items);
        for (const Action action : {Action::add, Action::remove}) {
            json.key(action == Action::add ? "added" : "removed").begin_object();
            for (const auto& [name, count] : sums[action]) json.key(name).number(count);
            json.end_object();
        }
        json.key("notes_added").number(sums[Action::add_note][""]);
        return print_line(
            json.key("notes_removed").number(sums[Action::remove_notes][""]).end_object().take());
    }
    print_line(format_count(items, "item") + " chosen.");
    for (const auto& [action, named] : sums) {
        for (const auto& [name, count] : named) {
            const std::string how_many = format_count(count, "item");
            print_line(printable_line(
                action == Action::add        ? fmt::format("Added {} to {}.", name, how_many)
                : action == Action::remove   ? fmt::format("Removed {} from {}.", name, how_many)
                : action == Action::add_note ? fmt::format("Added {}.", format_count(count, "note"))
                                             : fmt::format("Removed the notes of {}.", how_many)));
        }
    }
}

void change(const Arguments& arguments) {
    index::TagRequest request{read_orders(arguments), arguments.value("as").value_or("")};
    const index::Index index{index::Folder(arguments.operands[0])};
    review::TagImport imported;
    if (const std::optional<std::string> path = arguments.value("import")) {
        imported = review::read_tag_import(index, *path, all_values(arguments, "column"));
        if (imported.orders.empty() && request.orders.empty() && !arguments.has("column"))
            throw UsageError(
                *path +
                " has nothing under a heading Tags or Notes; name its columns with --column, or give --add");
        for (index::TagOrder& order : imported.orders)
            order.items = with_relatives(index, std::move(order.items), arguments);
    }
    const std::vector<RowRef> items = arguments.has("import")
                                          ? with_relatives(index, std::move(imported.items), arguments)
                                          : choose_items(index, arguments);
    for (index::TagOrder& order : request.orders) order.items = items;
    std::ranges::move(imported.orders, std::back_inserter(request.orders));
    print_outcome(request.orders, index::change_tags(index, request), items.size(), arguments.has("json"));
}

void set_taggers(const std::string& folder, const std::string& taggers) {
    if (!is_one_of_ignoring_case(taggers, {"owner", "group"}))
        throw UsageError(fmt::format("--taggers is owner or group, not `{}`", taggers));
    index::read_manifest(folder);
    index::TagWriter(folder).let_group_write(equal_ignoring_case(taggers, "group"));
}

ExitStatus run(const Arguments& arguments) {
    const bool chooses = arguments.operands.size() > 1 || has_any(arguments, {"terms", "ids", "within"});
    const bool changes = has_any(arguments, {"add", "remove", "note", "remove-notes", "import"});
    const std::array tasks = {changes, arguments.has("history"), arguments.has("missing"),
                              arguments.has("taggers")};
    if (std::ranges::count(tasks, true) > 1)
        throw UsageError("give only one of a change, --history, --missing and --taggers");
    if (chooses && arguments.has("import"))
        throw UsageError("the rows of --import name its items, so it takes no query");
    if (chooses && !changes && !arguments.has("history"))
        throw UsageError(
            "say what to do with these items: --add, --remove, --note, --remove-notes or --history");
    if (arguments.has("column") && !arguments.has("import")) throw UsageError("--column goes with --import");

    const bool as_json = arguments.has("json");
    if (changes) {
        change(arguments);
    } else if (const std::optional<std::string> taggers = arguments.value("taggers")) {
        set_taggers(arguments.operands[0], *taggers);
    } else if (const index::Index index(index::open_folder(arguments.operands[0])); chooses) {
        print_tag_history(index, choose_items(index, arguments), as_json);
    } else {
        (arguments.has("history")   ? print_tag_log
         : arguments.has("missing") ? print_missing_tags
                                    : print_tag_list)(index, as_json);
    }
    return exit_done;
}

}  // namespace

Command tag_command() {
    std::vector<Option> options = with_criteria_options(
        false, {{"add", "NAME", "put this tag on the items", true},
                {"remove", "NAME", "take this tag off them", true},
                {"note", "TEXT", "add this note to them", true},
                {"remove-notes", "", "remove their notes"},
                {"families", "", "also take all members of their families"},
                {"copies", "", "also take their exact copies"},
                {"import", "FILE", "add the tags and notes in this CSV or DAT"},
                {"column", "HEADING", "a further column of that file to make tags from", true},
                {"as", "NAME", "who does it, recorded beside the account"},
                {"history", "", "list the changes to the items, or all changes"},
                {"missing", "", "list the tags whose items have left the index"},
                {"taggers", "WHO", "who may change tags: owner or group"},
                json_option});
    std::erase_if(options, [](const Option& option) { return option.name == "explain"; });
    return {"tag", "INDEX [QUERY...]", "Add and remove tags and notes, or list them.", options, run};
}

}  // namespace windrow::apps
