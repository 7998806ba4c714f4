#include "job/summary.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "store/unfinished.h"

namespace windrow {
namespace {

struct Counts {
    std::vector<uint64_t> by_status;
    uint64_t items = 0;
    uint64_t in_trouble = 0;
};

void print_json(const JobRequest& request, const Tally& read, const Settlement& settlement,
                const Counts& counts, double seconds) {
    JsonWriter json;
    json.begin_object().key("index").string(request.index);
    json.key("files_read").number(read.files_done).key("files_unchanged").number(read.files_unchanged);
    json.key("files_excluded")
        .number(read.files_excluded)
        .key("folders_excluded")
        .number(read.folders_excluded);
    json.key("records_replaced").number(settlement.records_replaced);
    json.key("files_gone").number(settlement.gone).key("seconds").real(std::round(seconds * 100) / 100);
    if (settlement.natives_copied) json.key("natives_copied").number(*settlement.natives_copied);
    json.key("items").number(counts.items).key("statuses").begin_object();
    for (size_t status = 0; status < status_names.size(); ++status) {
        if (counts.by_status[status] > 0) json.key(status_names[status]).number(counts.by_status[status]);
    }
    print(fmt::format("{}\n", json.end_object().end_object().take()));
}

void print_text(const JobRequest& request, const Tally& read, const Settlement& settlement,
                const Counts& counts, double seconds) {
    print(fmt::format("{} {} in {:.1f} s", request.is_reindex() ? "Rebuilt the index of" : "Read",
                      format_count(read.files_done, request.ocr_query.empty() ? "file" : "pending item"),
                      seconds));
    if (read.files_unchanged > 0) print(fmt::format("; {} unchanged", format_count(read.files_unchanged)));
    if (settlement.natives_copied > 0U)
        print(fmt::format("; {} copied", format_count(*settlement.natives_copied, "native")));
    print(".\n");
    if (read.files_excluded + read.folders_excluded > 0) {
        print(fmt::format("The job's patterns left out {} and {}.\n",
                          format_count(read.files_excluded, "file"),
                          format_count(read.folders_excluded, "folder")));
    }
    if (settlement.records_replaced > 0)
        print(fmt::format("Later ones replace or delete {}.\n",
                          format_count(settlement.records_replaced, "record")));
    if (settlement.gone > 0) {
        print(fmt::format(
            "{} gone, and {}:\n", format_count(settlement.gone, "file"),
            request.settings.prune ? "removed from the index" : "kept in the index until --prune"));
        for (const std::string& source : settlement.gone_examples)
            print(fmt::format("  {}\n", printable_line(source)));
        if (settlement.gone > settlement.gone_examples.size()) print("  ...\n");
    }
    print(fmt::format("{} holds {}.\n", printable_line(request.index), format_count(counts.items, "item")));
    for (size_t status = 0; status < status_names.size(); ++status) {
        if (counts.by_status[status] == 0) continue;
        print(fmt::format("  {:<12}{:>12}\n", status_names[status], format_count(counts.by_status[status])));
    }
    if (counts.in_trouble > 0) print("`windrow report INDEX` says what is wrong with each.\n");
}

}  // namespace

std::vector<uint64_t> count_statuses(const Rank& rank, const Manifest& manifest) {
    const Index index(rank.request.index, manifest);
    std::vector<uint64_t> own(status_names.size());
    for (RowRef at{static_cast<uint32_t>(rank.cluster.rank())}; at.segment < index.segments().size();
         at.segment += rank.cluster.size()) {
        for (at.row = 0; at.row < index.segments()[at.segment].rows(); ++at.row) {
            if (!index.is_removed(at) && !index.is_leading_part(at))
                ++own[static_cast<size_t>(index.status(at))];
        }
    }
    std::vector<uint64_t> all(own.size());
    rank.cluster.collect(own, 0, rank.cluster.size(), [&](const std::vector<uint64_t>& some) {
        std::ranges::transform(all, some, all.begin(), std::plus());
    });
    return all;
}

ExitStatus print_summary(const JobRequest& request, const Tally& read, const Settlement& settlement,
                         const std::vector<uint64_t>& by_status, double seconds) {
    Counts counts{by_status};
    for (size_t status = 0; status < by_status.size(); ++status) {
        counts.items += by_status[status];
        counts.in_trouble += is_trouble(static_cast<Status>(status)) ? by_status[status] : 0;
    }
    try {
        (request.settings.json ? print_json : print_text)(request, read, settlement, counts, seconds);
        finish_output();
    } catch (const SystemError& error) {
        // The job has committed, whether or not anyone is left to read of it.
        if (error.code() != EPIPE) throw;
    }
    const std::vector<std::string> unfinished = describe_unfinished(request.index);
    for (const std::string& sentence : unfinished) print_diagnostic(sentence);
    return request.settings.strict && (counts.in_trouble > 0 || !unfinished.empty()) ? exit_trouble
                                                                                     : exit_done;
}

}  // namespace windrow
