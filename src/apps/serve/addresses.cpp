#include "apps/serve/addresses.h"

#include <fmt/core.h>

#include "analysis/addresses/addresses.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/schema.h"
#include "search/addresses/address_counts.h"
#include "search/addresses/record_reader.h"

namespace windrow::apps {
namespace {

constexpr uint64_t most_completions = 50;
constexpr uint64_t most_records = 500;

/// What stands before the address, the address as written, and what follows. A line may have 64 MiB.
void write_around_address(JsonWriter& json, const search::RecordReader::Text& text) {
    constexpr size_t reach = 2000;
    const std::string_view record = text.record.empty() ? text.address : text.record;
    const size_t at = std::min(text.address_offset, record.size());
    analysis::AddressScanner scanner(record.substr(at, reach));
    const size_t after = scanner.next() ? at + scanner.end() : at;
    const size_t begin = character_start(record, std::max(at, reach) - reach);
    const size_t end = character_start(record, std::min(after + reach, record.size()));
    json.begin_array().string(fmt::format("{}{}", begin > 0 ? "…" : "", record.substr(begin, at - begin)));
    json.string(record.substr(at, after - at));
    json.string(fmt::format("{}{}", record.substr(after, end - after), end < record.size() ? "…" : ""))
        .end_array();
}

}  // namespace

Response get_completions(const Request& request, const Reader& reader) {
    const uint64_t limit = request.number("limit", 8, most_completions);
    JsonWriter json;
    json.begin_object().key("values").begin_array();
    for (const search::AddressCount& each :
         search::complete_address(reader.index, request.text("prefix"), limit)) {
        json.begin_object().key("value").string(each.name).key("count").number(each.occurrences);
        json.key("at_least").boolean(each.occurrences >= search::most_counted_in_completion).end_object();
    }
    return {json.end_array().end_object().take()};
}

Response get_records(const Request& request, const Reader& reader) {
    const uint64_t start = request.number("start", 0);
    const uint64_t end = start + request.number("limit", 50, most_records);
    const std::string wanted = request.text("pattern");
    const std::optional<search::AddressPattern> pattern = search::parse_address_pattern(trim(wanted));
    if (!pattern)
        throw UsageError(
            fmt::format("`{}` is not a pattern such as {}", wanted, search::address_pattern_forms));
    if (!reader.index.schema().addresses) throw HttpError(Http::conflict, "this index keeps no addresses");

    search::RecordFinder finder(reader.index, reader.check);
    finder.add(*pattern);
    search::RecordReader records(reader.index);
    JsonWriter json;
    json.begin_object().key("records").begin_array();
    uint64_t total = 0;
    finder.for_each([&](const Item& item, const search::Record& record) {
        if (++total <= start || total > end) return true;
        reader.check();
        const search::RecordReader::Text text = records.read(record);
        json.begin_object().key("id").string(item.id.hex()).key("path").string(item.path);
        json.key("custodian").string_or_null(item.custodian).key("address").string(text.address);
        write_around_address(json.key("number").number(record.number).key("record"), text);
        json.end_object();
        return true;
    });
    json.end_array().key("total").number(total).key("kept_domains").begin_array();
    for (const std::string& domain : reader.index.schema().domains) json.string(domain);
    return {json.end_array().end_object().take()};
}

}  // namespace windrow::apps
