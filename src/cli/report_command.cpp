#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/item_output.h"
#include "store/item_tree.h"
#include "store/unfinished.h"

namespace windrow {
namespace {

struct Total {
    uint64_t items = 0;
    uint64_t bytes = 0;

    void add(const Item& item) {
        items += 1;
        bytes += item.size;
    }
};

/// By type and status. The type is empty in a total for all types.
using Totals = std::map<std::pair<std::string, Status>, Total>;

void print_totals(std::string_view section, const Totals& totals, bool as_json) {
    std::vector<std::pair<Totals::key_type, Total>> rows(totals.begin(), totals.end());
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.items; });
    if (!as_json) print(fmt::format("By {}\n", section));
    JsonWriter json;
    for (const auto& [key, total] : rows) {
        const auto& [type, status] = key;
        if (!as_json) {
            print_line(fmt::format("  {:<12}{:>12}{:>12}{}{}", name_of(status), format_count(total.items),
                                   format_size(total.bytes), type.empty() ? "" : "  ", printable_line(type)));
            continue;
        }
        json.begin_object().key("section").string(section);
        if (!type.empty()) json.key("type").string(type);
        json.key("status")
            .string(name_of(status))
            .key("items")
            .number(total.items)
            .key("bytes")
            .number(total.bytes);
        print_line(json.end_object().take());
    }
    if (!as_json) print("\n");
}

void print_trouble(const Index& index, bool as_json) {
    if (!as_json) print("In trouble\n");
    JsonWriter json;
    for_each_item_in_order(index, [&](RowRef, const Item& item) {
        if (!is_trouble(item.outcome.status)) return true;
        const std::string_view status = name_of(item.outcome.status);
        if (as_json) {
            json.begin_object().key("section").string("trouble").key("id").string(item.id.hex());
            json.key("source")
                .string(item.source)
                .key("path")
                .string(item.path)
                .key("type")
                .string(item.type);
            print_line(json.key("status")
                           .string(status)
                           .key("reason")
                           .string(item.outcome.reason)
                           .end_object()
                           .take());
        } else {
            print_line(printable_line(
                fmt::format("  {:<12}{}: {}", status, location_of(item), item.outcome.reason)));
        }
        return true;
    });
}

ExitStatus run(const Arguments& arguments) {
    const Index index(arguments.operands[0]);
    for (const std::string& sentence : describe_unfinished(index.folder())) print_diagnostic(sentence);
    Totals by_status;
    Totals by_type;
    bool has_trouble = false;
    index.for_each_item([&](RowRef row) {
        const Item item = index.item(row);
        by_status[{{}, item.outcome.status}].add(item);
        by_type[{item.type, item.outcome.status}].add(item);
        has_trouble |= is_trouble(item.outcome.status);
    });
    const bool as_json = arguments.has("json");
    print_totals("status", by_status, as_json);
    print_totals("type", by_type, as_json);
    if (has_trouble) {
        print_trouble(index, as_json);
    } else if (!as_json) {
        print("Nothing is in trouble.\n");
    }
    return exit_done;
}

}  // namespace

Command report_command() {
    return {"report",
            "INDEX",
            "Count items and bytes by status and type, and list the trouble.",
            {json_option},
            run};
}

}  // namespace windrow
