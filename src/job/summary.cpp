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
    std::array<uint64_t, status_names.size()> by_status{};
    uint64_t items = 0;
    uint64_t in_trouble = 0;
};

void print_json(const JobRequest& request, const Tally& read, const Settlement& settlement,
                const Counts& counts, double seconds) {
    JsonWriter json;
    json.begin_object().key("index").string(request.index);
    json.key("files_read").number(read.files_done).key("files_unchanged").number(read.files_unchanged);
    json.key("files_gone").number(settlement.gone).key("seconds").real(std::round(seconds * 100) / 100);
    json.key("items").number(counts.items).key("statuses").begin_object();
    for (size_t status = 0; status < status_names.size(); ++status) {
        if (counts.by_status[status] > 0) json.key(status_names[status]).number(counts.by_status[status]);
    }
    print(fmt::format("{}\n", json.end_object().end_object().take()));
}

void print_text(const JobRequest& request, const Tally& read, const Settlement& settlement,
                const Counts& counts, double seconds) {
    print(fmt::format("Read {} in {:.1f} s", format_count(read.files_done, "file"), seconds));
    if (read.files_unchanged > 0) print(fmt::format("; {} unchanged", format_count(read.files_unchanged)));
    print(".\n");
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

ExitStatus print_summary(const JobRequest& request, const Tally& read, const Settlement& settlement,
                         double seconds) {
    const Index index(request.index, settlement.manifest);
    Counts counts;
    index.for_each_item([&](RowRef row) {
        const Status status = index.status(row);
        ++counts.by_status[static_cast<size_t>(status)];
        ++counts.items;
        counts.in_trouble += is_trouble(status) ? 1 : 0;
    });
    (request.settings.json ? print_json : print_text)(request, read, settlement, counts, seconds);
    finish_output();
    const std::vector<std::string> unfinished = describe_unfinished(request.index);
    for (const std::string& sentence : unfinished) print_diagnostic(sentence);
    return request.settings.strict && (counts.in_trouble > 0 || !unfinished.empty()) ? exit_trouble
                                                                                     : exit_done;
}

}  // namespace windrow
