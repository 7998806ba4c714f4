#include <fmt/core.h>

#include "base/json.h"
#include "base/output.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/item_output.h"
#include "query/records.h"

namespace windrow {
namespace {

AddressPattern read_pattern(std::string_view text) {
    if (const std::optional<AddressPattern> pattern = parse_address_pattern(text)) return *pattern;
    const size_t sign = text.find('@');
    const bool is_one_address =
        sign != 0 && sign < text.size() - 1 && text.find_first_of("* ,;") == std::string_view::npos;
    if (!is_one_address)
        throw UsageError(fmt::format("`{}` is not a pattern such as {}", text, address_pattern_forms));
    print_diagnostic(
        fmt::format("`{}` does not count as an address; `windrow search` finds it as a phrase", text));
    return {};
}

ExitStatus run(const Arguments& arguments) {
    const std::string& wanted = arguments.operands[1];
    const AddressPattern pattern = read_pattern(wanted);
    const uint64_t limit = arguments.number("limit", 0);
    const Index index(arguments.operands[0]);
    std::vector<Record> records = find_records(index, pattern);
    if (arguments.has("count")) {
        print_line(std::to_string(records.size()));
        return exit_done;
    }

    sort_records(index, records);
    if (limit > 0 && limit < records.size()) records.resize(limit);
    RecordReader reader(index);
    JsonWriter json;
    std::optional<RowRef> row;
    Item item;
    for (const Record& record : records) {
        if (row != record.item) item = index.item(row.emplace(record.item));
        const auto [address, line] = reader.read(record);
        if (!arguments.has("json")) {
            print(fmt::format("{}:{}: {}\n", printable_line(location_of(item)), record.number,
                              printable_text(line)));
            continue;
        }
        json.begin_object().key("id").string(item.id.hex()).key("source").string(item.source);
        json.key("path").string(item.path).key("custodian").string_or_null(item.custodian);
        json.key("pattern").string(wanted).key("address").string(address);
        json.key("record").string(line).key("number").number(record.number);
        print_line(json.end_object().take());
    }
    return exit_done;
}

}  // namespace

Command email_command() {
    return {
        "email",
        "INDEX PATTERN",
        "Show each line that holds a@b.org, prefix*, @b.org or @*.b.org.",
        {{"count", "", "print only the number of lines"}, {"limit", "N", "show only N lines"}, json_option},
        run};
}

}  // namespace windrow
