#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/common/item_output.h"
#include "apps/windrow/criteria_options.h"
#include "apps/windrow/html_report.h"
#include "apps/windrow/table_output.h"
#include "base/ascii.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/read/item_tree.h"
#include "index/remote/open_folder.h"
#include "review/reconciliation.h"
#include "review/term_report.h"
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

void print_trouble(const index::Index& index, const std::optional<search::Hits>& only, bool as_json) {
    if (!as_json) print("In trouble\n");
    JsonWriter json;
    index::for_each_item_in_order(index, [&](RowRef row, const Item& item) {
        if (!is_trouble(item.outcome.status) || (only && !search::contains(*only, row))) return true;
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
                fmt::format("  {:<12}{}: {}", status, index::location_of(item), item.outcome.reason)));
        }
        return true;
    });
}

void print_reconciliation(const review::Reconciliation& reconciliation, ReportFormat format) {
    Table table{{{"custodian", "Custodian"},
                 {"files", "Files in"},
                 {"items", "Items out"},
                 {"containers", "Containers"},
                 {"known", "Known"},
                 {"duplicates", "Duplicates"},
                 {"to_review", "To review"},
                 {"in_trouble", "In trouble"}}};
    const auto add = [&](std::string_view section, const std::string& name, const review::Account& account) {
        table.rows.push_back({section,
                              {name, account.files, account.items, account.containers, account.known,
                               account.duplicates, account.to_review, account.in_trouble}});
    };
    const bool as_json = format == ReportFormat::json;
    for (const auto& [name, account] : reconciliation.by_custodian)
        add("custodian", name.empty() && !as_json ? "(none)" : name, account);
    add("total", as_json ? "" : "Total", reconciliation.total);
    if (format == ReportFormat::table) print("By custodian\n");
    print_table(table, format);
    if (format == ReportFormat::table)
        print(
            "  Items out = containers + known + duplicates + to review. Those in trouble are among "
            "them.\n\n");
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

void print_processing_report(const index::Index& index, const std::optional<search::Hits>& scope, bool unique,
                             ReportFormat format) {
    Totals by_status;
    Totals by_type;
    std::optional<search::Hits> trouble_in_scope;
    if (scope) trouble_in_scope.emplace();
    const review::Reconciliation reconciliation =
        review::reconcile(index, unique, scope, [&](RowRef row, const Item& item) {
            by_status[{{}, item.outcome.status}].add(item);
            by_type[{item.type, item.outcome.status}].add(item);
            if (scope && is_trouble(item.outcome.status)) trouble_in_scope->push_back({row});
        });
    print_reconciliation(reconciliation, format);
    if (format == ReportFormat::csv) return;

    const bool as_json = format == ReportFormat::json;
    print_totals("status", by_status, as_json);
    print_totals("type", by_type, as_json);
    if (scope) {
        trouble_in_scope = search::gather(std::move(*trouble_in_scope));
    } else {
        constexpr size_t listed = 10;
        print_top(search::top_domains(index, listed), "domain", "Top domains", format);
        print_top(search::top_prefixes(index, listed), "prefix", "Top prefixes", format);
    }
    if (reconciliation.total.in_trouble > 0) {
        print_trouble(index, trouble_in_scope, as_json);
    } else if (!as_json) {
        print("Nothing is in trouble.\n");
    }
}

ExitStatus print_term_report(const review::TermReport& report, const Schema& schema, const TimeZone& zone,
                             ReportFormat format) {
    Table table{{{"line", "Line"},
                 {"term", "Term"},
                 {"hits", "Hits"},
                 {"with_families", "With families"},
                 {"unique", "Unique hits"},
                 {"read_as", "Read as"},
                 {"error", "Error"}}};
    const bool as_table = format == ReportFormat::table;
    ExitStatus status = exit_done;
    for (const review::TermReport::Row& row : report.rows) {
        const review::Criterion& term = *row.term;
        const review::TermCounts& counts = row.counts;
        if (row.problem.empty()) {
            const std::string reading = search::explain(term.query, schema, zone);
            table.rows.push_back({"term",
                                  {term.line, term.text, counts.hits, counts.with_families, counts.unique,
                                   as_table && reading == term.text ? "" : reading, ""}});
            continue;
        }
        print_diagnostic(row.problem);
        status = exit_usage;
        table.rows.push_back(
            {"term", {term.line, term.text, "", "", "", as_table ? "(cannot be run)" : "", row.problem}});
    }
    const review::TermCounts& total = report.total;
    table.rows.push_back({"total",
                          {"", format == ReportFormat::json ? "" : "Total", total.hits, total.with_families,
                           total.unique, "", ""},
                          [&](JsonWriter& json) {
                              for (const review::LeftOut& kind : review::left_out)
                                  json.key(kind.key).number(report.left_out.at(kind.fate));
                              report.screen.add_to(json);
                          }});
    if (as_table) table.headings.pop_back();
    print_table(table, format);

    for (const review::LeftOut& kind : review::left_out) {
        const uint64_t count = report.left_out.at(kind.fate);
        if (as_table && count > 0 && !kind.not_counted_as.empty())
            print(fmt::format("  Not counted as {}: {}\n", kind.not_counted_as,
                              format_count(count, "document")));
    }
    for (const std::string& line : report.screen.describe_lines()) {
        if (as_table) print_line(line);
        // A spreadsheet gets the one table alone.
        if (format == ReportFormat::csv) print_diagnostic(trim(line));
    }
    report.screen.warn();
    return status;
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
    for (const std::string_view option : {"withhold", "withhold-terms", "after", "replace-screen", "release",
                                          "release-unscreened", "release-copies", "release-earlier"}) {
        if (arguments.has(option) && !arguments.has("terms"))
            throw UsageError(fmt::format("--{} goes with --terms", option));
    }
    const index::Index index(index::open_folder(arguments.operands[0]));
    if (arguments.has("explain")) return print_explanation(index, criteria, arguments.has("json"));
    for (const std::string& sentence : index::describe_unfinished(index.storage()))
        print_diagnostic(sentence);

    const review::History history(criteria);
    criteria = history.inherit(std::move(criteria));
    review::Selector selector(index, criteria, {.scores = false});
    if (arguments.has("terms"))
        return print_term_report(review::report_terms(selector, criteria, history), index.schema(),
                                 selector.zone(), format);
    print_processing_report(index, selector.scope(), criteria.unique, format);
    return exit_done;
}

}  // namespace

Command report_command() {
    return {"report", "INDEX", "Account for every item, or count the hits of a list of terms.",
            with_criteria_options(true, {{"format", "NAME", "table or csv (table)"},
                                         {"csv", "", "the same as --format csv"},
                                         html_option,
                                         html_output_option,
                                         json_option}),
            run};
}

}  // namespace windrow::apps
