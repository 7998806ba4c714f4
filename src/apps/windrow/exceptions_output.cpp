#include "apps/windrow/exceptions_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/csv.h"
#include "base/output.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "index/read/item_tree.h"
#include "index/read/whole_text.h"

namespace windrow::apps {
namespace {

void print_exception(const Item& item, ReportFormat format) {
    const std::string status(name_of(item.outcome.status));
    if (format == ReportFormat::table) {
        print_line(printable_line(
            fmt::format("  {:<12}{}: {}", status, index::location_of(item), item.outcome.reason)));
    } else if (format == ReportFormat::csv) {
        print(csv_line({item.id.hex(), item.family.hex(), item.custodian, index::location_of(item),
                        std::string(item.name()), item.type, std::to_string(item.size),
                        item.digests.sha256.hex(), status, item.outcome.reason}));
    } else {
        JsonWriter json;
        json.begin_object().key("section").string("trouble").key("id").string(item.id.hex());
        json.key("source").string(item.source).key("path").string(item.path).key("type").string(item.type);
        json.key("status").string(status).key("reason").string(item.outcome.reason);
        print_line(json.end_object().take());
    }
}

}  // namespace

void print_exceptions(const index::Index& index, const std::optional<search::Hits>& scope,
                      ReportFormat format) {
    std::vector<ItemId> families;
    if (scope) {
        for (const search::Hit& hit : *scope) families.push_back(index.family(hit.item));
        std::ranges::sort(families);
    }
    if (format == ReportFormat::table) print("In trouble\n");
    if (format == ReportFormat::csv) {
        print(extract::utf8_mark);
        print(csv_line({"Item ID", "Family ID", "Custodian", "Path", "Name", "Type", "Size", "SHA-256",
                        "Status", "Reason"}));
    }
    index::for_each_item_in_order(index, [&](RowRef, const Item& item) {
        if (is_trouble(item.outcome.status) && (!scope || std::ranges::binary_search(families, item.family)))
            print_exception(item, format);
        return true;
    });
}

}  // namespace windrow::apps
