#include <fmt/core.h>

#include <deque>
#include <map>
#include <unordered_set>

#include "analysis/addresses/kept_domains.h"
#include "apps/common/command.h"
#include "apps/common/item_output.h"
#include "apps/windrow/pattern_list.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/remote/open_folder.h"
#include "model/schema.h"
#include "search/addresses/record_reader.h"

namespace windrow::apps {
namespace {

/// As they were written, by number.
using Patterns = std::deque<std::string>;

search::AddressPattern read_pattern(std::string_view text) {
    if (const std::optional<search::AddressPattern> pattern = search::parse_address_pattern(text))
        return *pattern;
    const size_t sign = text.find('@');
    const bool is_one_address =
        sign != 0 && sign < text.size() - 1 && text.find_first_of("* ,;") == std::string_view::npos;
    if (!is_one_address)
        throw UsageError(
            fmt::format("`{}` is not a pattern such as {}", text, search::address_pattern_forms));
    print_diagnostic(
        fmt::format("`{}` does not count as an address; `windrow search` finds it as a phrase", text));
    return {};
}

/// So that no hits in a domain that was left out is never taken for good news.
void warn_of_domains_not_kept(const Schema& schema, const Patterns& patterns) {
    const analysis::KeptDomains domains(schema);
    const auto is_left_out = [&](std::string_view pattern) {
        return search::may_fit_other_domains(pattern, domains);
    };
    if (const uint64_t count = std::ranges::count_if(patterns, is_left_out); count > 0) {
        print_diagnostic(fmt::format(
            "this index keeps only the addresses in its index.domains; {} may fit others, first `{}`",
            format_count(count, "pattern"), *std::ranges::find_if(patterns, is_left_out)));
    }
}

Patterns add_patterns(const Arguments& arguments, search::RecordFinder& finder) {
    Patterns patterns;
    if (const std::optional<std::string> path = arguments.value("from")) {
        std::unordered_set<std::string_view> seen;
        for_each_listed_pattern(*path, [&](std::string_view text, const search::AddressPattern& pattern) {
            if (seen.contains(text)) return;
            seen.insert(patterns.emplace_back(text));
            finder.add(pattern);
        });
    } else {
        finder.add(read_pattern(patterns.emplace_back(arguments.operands[1])));
    }
    return patterns;
}

/// A record's later lines are set in, so that none can pass for another hit.
std::string indented(std::string_view text) {
    std::string result;
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
        (result += text.substr(0, end + 1)) += "    ";
    return result += text;
}

void print_records(const Arguments& arguments, const index::Index& index, search::RecordFinder& finder,
                   const Patterns& patterns, uint64_t limit) {
    const bool as_json = arguments.has("json");
    const bool names_patterns = arguments.has("from");
    if (!index.schema().text)
        print_diagnostic("this index stores no text, so it has the addresses but not their records");
    search::RecordReader reader(index);
    JsonWriter json;
    finder.for_each([&](const Item& item, const search::Record& record) {
        const search::RecordReader::Text text = reader.read(record);
        const std::string& pattern = patterns[record.pattern];
        if (as_json) {
            json.begin_object().key("id").string(item.id.hex()).key("source").string(item.source);
            json.key("path").string(item.path).key("custodian").string_or_null(item.custodian);
            json.key("pattern").string(pattern).key("address").string(text.address);
            json.key("record").string_or_null(text.record).key("number").number(record.number);
            print_line(json.end_object().take());
        } else {
            if (names_patterns) print(printable_line(pattern) += '\t');
            print(fmt::format("{}:{}: {}\n", printable_line(index::location_of(item)), record.number,
                              indented(printable_text(text.record.empty() ? text.address : text.record))));
        }
        return --limit > 0;
    });
}

/// Keyed by pattern, with a posting for each source.
void count_by_source(search::RecordFinder& finder, index::SpillingSorter& totals) {
    std::string source;
    std::map<uint64_t, uint64_t> counts;
    const auto end_source = [&] {
        for (const auto& [pattern, count] : counts)
            totals.add(bytes_of(__builtin_bswap64(pattern)), count, source);
        counts.clear();
    };
    finder.for_each([&](const Item& item, const search::Record& record) {
        if (item.source != source) {
            end_source();
            source = item.source;
        }
        ++counts[record.pattern];
        return true;
    });
    end_source();
}

void print_summary(const Arguments& arguments, search::RecordFinder& finder, const Patterns& patterns,
                   uint64_t limit) {
    constexpr size_t sort_memory = size_t{64} << 20;
    index::SpillingSorter totals(sort_memory);
    count_by_source(finder, totals);

    const bool as_json = arguments.has("json");
    JsonWriter json;
    const auto print_count = [&](const std::string& pattern, std::string_view source, uint64_t count) {
        if (limit == 0) return;
        --limit;
        if (!as_json)
            return print(fmt::format("{}\t{}\t{}\n", count, printable_line(pattern), printable_line(source)));
        json.begin_object().key("pattern").string(pattern).key("source").string_or_null(source);
        print_line(json.key("count").number(count).end_object().take());
    };
    index::Merger merger = totals.merge();
    bool has_more = merger.next_key();
    for (uint64_t number = 0; number < patterns.size(); ++number) {
        if (!has_more || merger.key() != bytes_of(__builtin_bswap64(number))) {
            print_count(patterns[number], {}, 0);
            continue;
        }
        merger.for_each_posting(
            [&](const index::Posting& total) { print_count(patterns[number], total.payload, total.weight); });
        has_more = merger.next_key();
    }
}

ExitStatus run(const Arguments& arguments) {
    if (arguments.has("from") == (arguments.operands.size() > 1))
        throw UsageError("give either a PATTERN or --from FILE");
    if (arguments.has("count") && arguments.has("summary"))
        throw UsageError("give either --count or --summary");
    const uint64_t limit = arguments.number("limit", 0) == 0 ? UINT64_MAX : arguments.number("limit", 0);
    const index::Index index(index::open_folder(arguments.operands[0]));
    search::RecordFinder finder(index);
    const Patterns patterns = add_patterns(arguments, finder);
    warn_of_domains_not_kept(index.schema(), patterns);
    if (arguments.has("count")) {
        uint64_t count = 0;
        finder.for_each([&](const Item&, const search::Record&) { return ++count > 0; });
        print_line(std::to_string(count));
    } else if (arguments.has("summary")) {
        print_summary(arguments, finder, patterns, limit);
    } else {
        print_records(arguments, index, finder, patterns, limit);
    }
    return exit_done;
}

}  // namespace

Command email_command() {
    return {"email",
            "INDEX [PATTERN]",
            "Show each line or record that holds a@b.org, prefix*, @b.org or @*.b.org.",
            {{"from", "FILE", "take the patterns from a list, such as a spreadsheet's CSV"},
             {"summary", "", "print only a count for each pattern and source"},
             {"count", "", "print only the number of records"},
             {"limit", "N", "show only N records"},
             json_option},
            run};
}

}  // namespace windrow::apps
