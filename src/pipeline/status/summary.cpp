#include "pipeline/status/summary.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/postings/segment_postings.h"
#include "index/read/journal.h"
#include "pipeline/config/cluster_output.h"

namespace windrow::pipeline {
namespace {

constexpr size_t most_named = 10;

struct Counts : Census {
    uint64_t items = 0;
    uint64_t in_trouble = 0;
};

/// What one rank finds in its share of the segments.
struct Share {
    std::vector<uint64_t> by_status;
    /// A hash of each unreadable source, since a lost mount may make them millions.
    std::vector<uint64_t> unreadable;
    /// The first few of them, and their reasons.
    std::vector<std::string> sources;
    std::vector<std::string> reasons;

    auto members() { return std::tie(by_status, unreadable, sources, reasons); }
};

void keep_first(std::map<std::string, std::string>& reasons, const std::string& source,
                const std::string& reason) {
    reasons.emplace(source, reason);
    if (reasons.size() > most_named) reasons.erase(std::prev(reasons.end()));
}

Share count_share(const Rank& rank, const index::Index& index) {
    Share share{std::vector<uint64_t>(status_names.size())};
    std::set<uint64_t> examined;
    std::map<std::string, std::string> reasons;
    const auto examine = [&](const Item& item) {
        if (!index::is_read_failure(item.outcome) || !rank.request.covers(item.source) ||
            !examined.insert(hash64(item.source)).second)
            return;
        const index::SourceHistory history = index::read_history(index, item.source);
        if (const auto reason = index::find_read_failure(index, history.versions.front())) {
            share.unreadable.push_back(hash64(item.source));
            keep_first(reasons, item.source, *reason);
        }
    };
    for (RowRef at{static_cast<uint32_t>(rank.cluster.rank())}; at.segment < index.segment_count();
         at.segment += rank.cluster.size()) {
        // This job's own rows are removed at once if an earlier version stays in their place.
        const bool is_new = at.segment >= rank.state.committed_segments;
        for (at.row = 0; at.row < index.rows_in(at.segment); ++at.row) {
            const bool counts = !index.is_removed(at);
            if (!(counts || is_new) || index.is_text_chunk(at)) continue;
            const Status status = index.status(at);
            if (counts) ++share.by_status[static_cast<size_t>(status)];
            if (status == Status::unreadable) examine(index.item(at));
        }
    }
    for (const auto& [source, reason] : reasons) {
        share.sources.push_back(source);
        share.reasons.push_back(reason);
    }
    return share;
}

void print_json(const JobRequest& request, const JobSummary& summary, const Counts& counts, double seconds) {
    JsonWriter json;
    json.begin_object().key("index").string(request.index);
    json.key("files_read")
        .number(summary.read.files_done)
        .key("files_unchanged")
        .number(summary.read.files_unchanged);
    json.key("files_excluded")
        .number(summary.read.files_excluded)
        .key("folders_excluded")
        .number(summary.read.folders_excluded);
    json.key("records_replaced").number(summary.records_replaced);
    json.key("files_unreadable").number(counts.unreadable).key("unreadable").begin_array();
    for (const auto& [source, reason] : counts.unreadable_reasons)
        json.begin_object().key("source").string(source).key("reason").string(reason).end_object();
    json.end_array();
    json.key("files_gone").number(summary.gone).key("seconds").real(std::round(seconds * 100) / 100);
    if (request.kind == JobKind::move) json.key("files_moved").number(summary.read.files_found);
    if (summary.annotated) json.key("items_annotated").number(*summary.annotated);
    if (summary.outdated > 0) json.key("files_outdated").number(summary.outdated);
    if (summary.natives_copied) json.key("natives_copied").number(*summary.natives_copied);
    json.key("items").number(counts.items).key("statuses").begin_object();
    for (size_t status = 0; status < status_names.size(); ++status) {
        if (counts.by_status[status] > 0) json.key(status_names[status]).number(counts.by_status[status]);
    }
    print(fmt::format("{}\n", json.end_object().end_object().take()));
}

void print_text(const JobRequest& request, const JobSummary& summary, const Counts& counts, double seconds) {
    if (summary.annotated) print(fmt::format("Annotated {}.\n", format_count(*summary.annotated, "item")));
    if (request.is_mining()) return;
    if (request.kind == JobKind::move)
        print(fmt::format("Moved {} to {}.\n", format_count(summary.read.files_found, "file"),
                          printable_line(request.move.to)));
    print(fmt::format(
        "{} {} in {:.1f} s", request.kind == JobKind::reindex ? "Rebuilt the index of" : "Read",
        format_count(summary.read.files_done, request.kind != JobKind::ocr ? "file" : "pending item"),
        seconds));
    if (summary.read.files_unchanged > 0)
        print(fmt::format("; {} unchanged", format_count(summary.read.files_unchanged)));
    if (summary.natives_copied > 0U)
        print(fmt::format("; {} copied", format_count(*summary.natives_copied, "native")));
    print(".\n");
    if (summary.outdated > 0)
        print(fmt::format("Of these, {} had been indexed by a reader that has since changed.\n",
                          format_count(summary.outdated)));
    if (summary.read.files_excluded + summary.read.folders_excluded > 0) {
        print(fmt::format("The job's patterns left out {} and {}.\n",
                          format_count(summary.read.files_excluded, "file"),
                          format_count(summary.read.folders_excluded, "folder")));
    }
    if (summary.records_replaced > 0)
        print(fmt::format("Later ones replace or delete {}.\n",
                          format_count(summary.records_replaced, "record")));
    if (summary.gone > 0) {
        print(fmt::format(
            "{} gone, and {}:\n", format_count(summary.gone, "file"),
            request.settings.prune ? "removed from the index" : "kept in the index until --prune"));
        for (const std::string& source : summary.gone_examples)
            print(fmt::format("  {}\n", printable_line(source)));
        if (summary.gone > summary.gone_examples.size()) print("  ...\n");
    }
    if (counts.unreadable > 0) {
        print(fmt::format("{} could not be wholly read, and will be tried again by the next job:\n",
                          format_count(counts.unreadable, "file")));
        for (const auto& [source, reason] : counts.unreadable_reasons)
            print(fmt::format("  {}: {}\n", printable_line(source), printable_line(reason)));
        if (counts.unreadable > counts.unreadable_reasons.size()) print("  ...\n");
    }
    print(fmt::format("{} holds {}.\n", printable_line(request.index), format_count(counts.items, "item")));
    for (size_t status = 0; status < status_names.size(); ++status) {
        if (counts.by_status[status] == 0) continue;
        print(fmt::format("  {:<12}{:>12}\n", status_names[status], format_count(counts.by_status[status])));
    }
    if (counts.in_trouble > 0) print("`windrow report INDEX` says what is wrong with each.\n");
}

}  // namespace

Census count_statuses(const Rank& rank, const index::Manifest& manifest) {
    Census census{std::vector<uint64_t>(status_names.size())};
    std::set<uint64_t> unreadable;
    const auto add = [&](const Share& share) {
        std::ranges::transform(census.by_status, share.by_status, census.by_status.begin(), std::plus());
        unreadable.insert(share.unreadable.begin(), share.unreadable.end());
        for (size_t at = 0; at < share.sources.size(); ++at)
            keep_first(census.unreadable_reasons, share.sources[at], share.reasons[at]);
    };
    const index::Index index(rank.request.index, manifest);
    rank.cluster.collect(count_share(rank, index), add);
    if (rank.cluster.is_first() && rank.request.kind == JobKind::index &&
        index.schema().records.are_given()) {
        const std::string term = analysis::exact_term(built_in_info(Field::kind), name_of(Kind::record));
        census.lacks_records = std::ranges::none_of(index.segments(), [&](const index::Segment& segment) {
            return segment.postings().postings_of(term).size() > 0;
        });
    }
    census.unreadable = unreadable.size();
    return census;
}

ExitStatus print_summary(const JobRequest& request, const JobSummary& summary, double seconds) {
    const Census& census = summary.census;
    const std::vector<uint64_t>& by_status = census.by_status;
    Counts counts{census};
    for (size_t status = 0; status < by_status.size(); ++status) {
        counts.items += by_status[status];
        counts.in_trouble += is_trouble(static_cast<Status>(status)) ? by_status[status] : 0;
    }
    try {
        if (request.kind == JobKind::cluster) {
            print_clusters(summary.clusters, request.settings.json);
        } else {
            (request.settings.json ? print_json : print_text)(request, summary, counts, seconds);
        }
        finish_output();
    } catch (const SystemError& error) {
        // The job has committed, whether or not anyone is left to read of it.
        if (error.code() != EPIPE) throw;
    }
    if (const Schema& schema = request.settings.schema(); schema.analysis < newest_analysis && schema.text) {
        print_diagnostic(
            fmt::format("this version of Windrow analyses text better than the one that made the index; "
                        "run `windrow reindex {}` to gain that",
                        request.index));
    }
    const std::vector<std::string> unfinished = index::describe_unfinished(request.index);
    for (const std::string& sentence : unfinished) print_diagnostic(sentence);
    if (census.lacks_records)
        print_diagnostic(
            "the job found no record; check that its [records] fit the files, whose types `windrow report` "
            "lists");
    if (!summary.failure.empty()) print_diagnostic(summary.failure);
    if (summary.lacks_natives || !summary.failure.empty()) return exit_failed;
    return request.settings.strict && (counts.in_trouble > 0 || counts.unreadable > 0 || !unfinished.empty())
               ? exit_trouble
               : exit_done;
}

}  // namespace windrow::pipeline
