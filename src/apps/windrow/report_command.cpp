#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/windrow/criteria_options.h"
#include "apps/windrow/exceptions_output.h"
#include "apps/windrow/html_report.h"
#include "apps/windrow/table_output.h"
#include "apps/windrow/term_report_output.h"
#include "base/ascii.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/remote/open_folder.h"
#include "review/reconciliation.h"
#include "review/undated.h"
#include "search/addresses/address_counts.h"

namespace windrow::apps {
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

void print_reconciliation(const review::Reconciliation& reconciliation, bool omits_pictures,
                          std::optional<uint64_t> undated_families, ReportFormat format) {
    Table table{{{"custodian", "Custodian"},
                 {"files", "Files in"},
                 {"items", "Items out"},
                 {"containers", "Containers"},
                 {"known", "Known"},
                 {"duplicates", "Duplicates"},
                 {"to_review", "To review"},
                 {"in_trouble", "In trouble"}}};
    if (omits_pictures)
        table.headings.insert(table.headings.end() - 2, {"inline_pictures", "Inline pictures"});
    const auto add = [&](std::string_view section, const std::string& name, const review::Account& account) {
        std::vector<Table::Cell> cells = {
            name,          account.files,      account.items,     account.containers,
            account.known, account.duplicates, account.to_review, account.in_trouble};
        if (omits_pictures) cells.insert(cells.end() - 2, account.inline_pictures);
        table.rows.push_back({section, std::move(cells)});
    };
    const bool as_json = format == ReportFormat::json;
    for (const auto& [name, account] : reconciliation.by_custodian)
        add("custodian", name.empty() && !as_json ? "(none)" : name, account);
    add("total", as_json ? "" : "Total", reconciliation.total);
    if (undated_families)
        table.rows.back().add_keys = [&](JsonWriter& json) {
            review::add_undated_families(json, undated_families);
        };
    if (format == ReportFormat::table) print("By custodian\n");
    print_table(table, format);
    if (format == ReportFormat::table)
        print(fmt::format(
            "  Items out = containers + known + duplicates + {}to review. Those in trouble are among them.\n",
            omits_pictures ? "inline pictures + " : ""));
    if (undated_families) print_note("  " + review::describe_undated_families(*undated_families), format);
    if (format == ReportFormat::table) print("\n");
}

void print_top(const search::AddressRanking& ranking, std::string_view key, std::string_view title,
               ReportFormat format) {
    if (ranking.top.empty()) return;
    Table table{{{key, title}, {"occurrences", "Occurrences"}}};
    for (const search::AddressCount& each : ranking.top)
        table.rows.push_back({key, {each.name, each.occurrences}});
    print_table(table, format);
    if (format == ReportFormat::table) print("\n");
}

void print_processing_report(review::Selector& selector, const review::Criteria& criteria,
                             ReportFormat format) {
    const index::Index& index = selector.index();
    const std::optional<search::Hits>& scope = selector.scope();
    Totals by_status;
    Totals by_type;
    const review::Reconciliation reconciliation =
        review::reconcile(index, criteria, scope, [&](const Item& item) {
            by_status[{{}, item.outcome.status}].add(item);
            by_type[{item.type, item.outcome.status}].add(item);
        });
    print_reconciliation(reconciliation, criteria.omits_inline_pictures(),
                         scope ? review::count_undated_families(selector, criteria, *scope) : std::nullopt,
                         format);
    if (format == ReportFormat::csv) return;

    const bool as_json = format == ReportFormat::json;
    print_totals("status", by_status, as_json);
    print_totals("type", by_type, as_json);
    if (!scope) {
        constexpr size_t listed = 10;
        print_top(search::top_domains(index, listed), "domain", "Top domains", format);
        print_top(search::top_prefixes(index, listed), "prefix", "Top prefixes", format);
    }
    if (reconciliation.total.in_trouble > 0) {
        print_exceptions(index, scope, format);
    } else if (!as_json) {
        print("Nothing is in trouble.\n");
    }
}

ReportFormat read_format(const Arguments& arguments) {
    const std::string name =
        to_lower(arguments.value("format").value_or(arguments.has("csv") ? "csv" : "table"));
    if (name != "table" && name != "csv") throw UsageError("--format is table or csv");
    if (arguments.has("json") + arguments.has("csv") + arguments.has("format") > 1)
        throw UsageError("give only one of --format, --csv and --json");
    return arguments.has("json") ? ReportFormat::json
           : name == "csv"       ? ReportFormat::csv
                                 : ReportFormat::table;
}

ExitStatus run(const Arguments& arguments) {
    if (wants_html_report(arguments)) return write_html_report(arguments);
    review::Criteria criteria = read_criteria(arguments, true);
    const ReportFormat format = read_format(arguments);
    const bool has_terms = !criteria.terms.entries.empty();
    for (const std::string_view option :
         {"withhold", "withhold-terms", "after", "replace-screen", "release", "release-unscreened",
          "release-copies", "release-earlier", "inclusive-only", "by-custodian"}) {
        if (arguments.has(option) && !has_terms)
            throw UsageError(fmt::format("--{} goes with --terms", option));
    }
    if (arguments.has("exceptions") && arguments.has("terms"))
        throw UsageError("give --exceptions or --terms, not both");
    const index::Index index(index::open_folder(arguments.operands[0]));
    if (arguments.has("explain")) return print_explanation(index, criteria, arguments.has("json"));
    for (const std::string& sentence : index::describe_unfinished(index.storage()))
        print_diagnostic(sentence);

    const review::History history(criteria);
    criteria = history.inherit(std::move(criteria));
    review::Selector selector(index, criteria, {.scores = false});
    selector.warn();
    if (has_terms && !arguments.has("exceptions")) {
        selector.warn_of_inclusive_queries();
        const bool by_custodian = arguments.has("by-custodian");
        return print_term_report(review::report_terms(selector, criteria, history, by_custodian), selector,
                                 by_custodian, format);
    }
    if (arguments.has("exceptions")) {
        print_exceptions(index, selector.scope(), format);
    } else {
        print_processing_report(selector, criteria, format);
    }
    return exit_done;
}

}  // namespace

Command report_command() {
    return {
        "report", "INDEX", "Account for every item, or count the hits of a list of terms.",
        with_criteria_options(true, {{"by-custodian", "", "with --terms, also count each custodian's hits"},
                                     {"exceptions", "", "only list the items in trouble"},
                                     {"format", "NAME", "table or csv (table)"},
                                     {"csv", "", "the same as --format csv"},
                                     html_option,
                                     html_output_option,
                                     json_option}),
        run};
}

}  // namespace windrow::apps
