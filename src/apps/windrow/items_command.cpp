#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/common/command.h"
#include "apps/common/item_output.h"
#include "base/ascii.h"
#include "base/output.h"
#include "index/read/item_tree.h"
#include "index/remote/open_folder.h"

namespace windrow::apps {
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
    const index::Index index(index::open_folder(arguments.operands[0]));
    ItemPrinter printer(index,
                        as_json ? arguments.value("fields")
                                : arguments.value("fields").value_or("id,status,type,size,path,reason"),
                        false);
    const uint64_t limit = arguments.number("limit", 0);

    const bool only_count = arguments.has("count");
    uint64_t count = 0;
    index::for_each_item_in_order(index, [&](RowRef row, const Item& item) {
        if (!is_wanted(item.outcome.status)) return true;
        ++count;
        if (!only_count) as_json ? printer.print_json(index, row) : printer.print_row(index, row);
        return only_count || count != limit;
    });
    if (only_count) print_line(std::to_string(count));
    return exit_done;
}

}  // namespace

Command items_command() {
    return {"items",
            "INDEX",
            "List every item, by source, each before those inside it.",
            {{"status", "STATUS", "only items with this status, or any `trouble`"},
             {"fields", "LIST", "print only these, such as id,meta.subject,text"},
             {"count", "", "print only the number of items"},
             {"limit", "N", "list only N items"},
             json_option},
            run};
}

}  // namespace windrow::apps
