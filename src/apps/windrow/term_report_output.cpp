#include "apps/windrow/term_report_output.h"

#include <fmt/core.h>

#include "base/output.h"
#include "base/quantity.h"
#include "review/undated.h"

namespace windrow::apps {
namespace {

/// A row for each term, and one for them all.
std::vector<Table::Row> make_rows(const review::TermReport& report, const review::ListCounts& counts,
                                  const review::Selector& selector, ReportFormat format) {
    const bool as_table = format == ReportFormat::table;
    std::vector<Table::Row> rows;
    for (size_t at = 0; at < report.rows.size(); ++at) {
        const auto& [term, problem] = report.rows[at];
        if (!problem.empty()) {
            rows.push_back(
                {"term", {term->line, term->text, "", "", "", as_table ? "(cannot be run)" : "", problem}});
            continue;
        }
        const review::TermCounts& own = counts.terms[at];
        const std::string reading = search::explain(term->query, selector.index().schema(), selector.zone());
        rows.push_back({"term",
                        {term->line, term->text, own.hits, own.with_families, own.unique,
                         as_table && reading == term->text ? "" : reading, ""}});
    }
    const review::TermCounts& total = counts.total;
    rows.push_back({"total",
                    {"", format == ReportFormat::json ? "" : "Total", total.hits, total.with_families,
                     total.unique, "", ""}});
    return rows;
}

/// Puts a column of custodians before the table, and each custodian's rows after it.
void add_custodians(Table& table, const review::TermReport& report, const review::Selector& selector,
                    ReportFormat format) {
    const bool as_json = format == ReportFormat::json;
    table.headings.insert(table.headings.begin(), {"custodian", "Custodian"});
    for (Table::Row& row : table.rows) row.cells.emplace(row.cells.begin(), as_json ? "" : "(all)");
    for (const auto& [name, counts] : report.by_custodian) {
        for (Table::Row& row : make_rows(report, counts, selector, format)) {
            row.section = row.section == "term" ? "custodian_term" : "custodian_total";
            row.cells.emplace(row.cells.begin(), name.empty() && !as_json ? "(none)" : name);
            table.rows.push_back(std::move(row));
        }
    }
}

}  // namespace

ExitStatus print_term_report(const review::TermReport& report, const review::Selector& selector,
                             bool by_custodian, ReportFormat format) {
    ExitStatus status = exit_done;
    for (const review::TermReport::Row& row : report.rows) {
        if (row.problem.empty()) continue;
        print_diagnostic(row.problem);
        status = exit_usage;
    }
    Table table{{{"line", "Line"},
                 {"term", "Term"},
                 {"hits", "Hits"},
                 {"with_families", "With families"},
                 {"unique", "Unique hits"},
                 {"read_as", "Read as"},
                 {"error", "Error"}},
                make_rows(report, report.counts, selector, format)};
    table.rows.back().add_keys = [&](JsonWriter& json) {
        for (const review::LeftOut& kind : review::left_out)
            json.key(kind.key).number(report.left_out.at(kind.fate));
        review::add_undated_families(json, report.undated_families);
        report.screen.add_to(json);
    };
    const bool as_table = format == ReportFormat::table;
    if (as_table) table.headings.pop_back();
    if (by_custodian) add_custodians(table, report, selector, format);
    print_table(table, format);

    for (const review::LeftOut& kind : review::left_out) {
        const uint64_t count = report.left_out.at(kind.fate);
        if (as_table && count > 0 && !kind.not_counted_as.empty())
            print(fmt::format("  Not counted as {}: {}\n", kind.not_counted_as,
                              format_count(count, "document")));
    }
    if (report.undated_families)
        print_note("  " + review::describe_undated_families(*report.undated_families), format);
    for (const std::string& line : report.screen.describe_lines()) print_note(line, format);
    report.screen.warn();
    return status;
}

}  // namespace windrow::apps
