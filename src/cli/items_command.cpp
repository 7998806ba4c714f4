#include <fmt/format.h>

#include "base/ascii.h"
#include "cli/command.h"
#include "cli/item_output.h"
#include "store/ledger.h"

namespace windrow {
namespace {

std::function<bool(Status)> read_status_filter(const std::optional<std::string>& name) {
    if (!name) return [](Status) { return true; };
    if (equal_ignoring_case(*name, "trouble")) return is_trouble;
    const std::optional<Status> wanted = find_named<Status>(status_names, to_lower(*name));
    if (!wanted)
        throw UsageError(fmt::format("--status is trouble or one of {}", fmt::join(status_names, ", ")));
    return [wanted](Status status) { return status == *wanted; };
}

ExitStatus run(const Arguments& arguments) {
    const std::function<bool(Status)> is_wanted = read_status_filter(arguments.value("status"));
    const bool as_json = arguments.has("json");
    ItemPrinter printer(as_json ? arguments.value("fields")
                                : arguments.value("fields").value_or("id,status,type,size,path,reason"),
                        false);
    const uint64_t limit = arguments.number("limit", 0);
    const Index index(arguments.operands[0]);

    uint64_t left = limit == 0 ? UINT64_MAX : limit;
    const std::function<void(RowRef)> visit = [&](RowRef row) {
        if (left == 0) return;
        const Item item = index.item(row);
        if (is_wanted(item.outcome.status)) {
            --left;
            as_json ? printer.print_json(index, row) : printer.print_row(index, row);
        }
        for (const RowRef child : index.children(item)) visit(child);
    };
    for_each_source(index, [&](const SourceHistory& history) {
        if (const VersionState* current = history.current()) visit(current->item());
        return left > 0;
    });
    return exit_done;
}

}  // namespace

Command items_command() {
    return {"items",
            "INDEX",
            "List every item, by source, each before those inside it.",
            {{"status", "STATUS", "only items with this status, or any `trouble`"},
             {"fields", "LIST", "print only these, such as id,meta.subject,text"},
             {"limit", "N", "list only N items"},
             json_option},
            run};
}

}  // namespace windrow
