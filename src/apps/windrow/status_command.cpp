#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "apps/common/command.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/time.h"
#include "base/utf8.h"
#include "index/format/job_status.h"
#include "index/format/manifest.h"
#include "index/remote/open_folder.h"

namespace windrow::apps {
namespace {

using State = index::JobStatus::State;

std::string format_duration(double seconds) {
    const auto whole = static_cast<uint64_t>(seconds);
    if (whole < 60) return fmt::format("{:.1f} s", seconds);
    if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string format_milliseconds(uint64_t milliseconds) {
    return format_duration(static_cast<double>(milliseconds) / 1000);
}

void print_row(std::string_view label, std::string_view value) {
    print_line(printable_line(fmt::format("  {:<13} {}", label, value)));
}

void print_headline(const index::JobStatus& status) {
    std::set<std::string_view> nodes;
    for (const index::RankStatus& rank : status.ranks) nodes.insert(rank.node);
    const std::string job = status.command.empty() ? "The last job" : "`windrow " + status.command + '`';
    print_line(fmt::format("{} is {}: {} on {}, from {} to {}.", job, index::name_of(status.state),
                           format_count(status.ranks.size(), "rank"), format_count(nodes.size(), "node"),
                           format_utc(status.started), format_utc(status.updated)));
    if (status.state == State::failed) print_line(printable_line(status.error));
    if (status.state == State::cancelled) {
        print_line("Its work was discarded.");
    } else if (status.state != State::running && status.state != State::done) {
        print_line("Run it again to go on.");
    }
}

void print_progress(const index::PhaseStatus& phase, bool is_running) {
    const index::Tally& tally = phase.tally;
    print_line("\nProgress");
    print_row("phase", phase.name);
    if (tally.bytes_found == 0) return;
    print_row("bytes",
              fmt::format("{} of {} known", format_size(tally.bytes_done), format_size(tally.bytes_found)));
    if (tally.files_found > 0) {
        print_row("files", fmt::format("{} of {} known; {} unchanged", format_count(tally.files_done),
                                       format_count(tally.files_found), format_count(tally.files_unchanged)));
        print_row("items", fmt::format("{} of {} known", format_count(tally.items),
                                       format_count(tally.items_known())));
    }
    print_row("rate", format_size(static_cast<uint64_t>(phase.bytes_per_second())) + "/s");
    if (const std::optional<double> left = phase.seconds_left(); left && is_running)
        print_row("time left", "about " + format_duration(*left) + " in this phase");
}

void print_slowest(const std::vector<index::RankStatus>& ranks) {
    constexpr size_t most_shown = 5;
    std::vector<size_t> working;
    for (size_t number = 0; number < ranks.size(); ++number) {
        if (!ranks[number].source.empty()) working.push_back(number);
    }
    std::ranges::stable_sort(working, std::greater(),
                             [&](size_t number) { return ranks[number].milliseconds_on_source; });
    working.resize(std::min(working.size(), most_shown));
    if (!working.empty()) print_line("\nSlowest ranks");
    for (const size_t number : working) {
        const index::RankStatus& rank = ranks[number];
        print_row(fmt::format("{} on {}", number, rank.node),
                  fmt::format("{} on {} ({})", format_milliseconds(rank.milliseconds_on_source), rank.source,
                              activity_names.at(static_cast<size_t>(rank.activity))));
    }
}

void print_times(const index::JobStatus& status) {
    print_line("\nPhases");
    for (const index::PhaseStatus& phase : status.phases)
        print_row(phase.name, format_milliseconds(phase.milliseconds));
    print_line("\nTime of all ranks");
    const std::vector<uint64_t> spent = status.milliseconds();
    const uint64_t all = std::max<uint64_t>(std::accumulate(spent.begin(), spent.end(), uint64_t{0}), 1);
    for (size_t at = 0; at < spent.size(); ++at) {
        if (spent[at] > 0)
            print_row(activity_names[at], fmt::format("{:3}%  {}", (100 * spent[at] + all / 2) / all,
                                                      format_milliseconds(spent[at])));
    }
    print_line("\nPeak disk use: " + format_size(status.peak_disk));
}

void print_values(std::string_view title, const std::vector<index::NamedValue>& values) {
    print_line(fmt::format("\n{}", title));
    for (const index::NamedValue& each : values) {
        if (!each.value.empty())
            print_line(printable_line(fmt::format("  {:<32} {}", each.name, each.value)));
    }
}

ExitStatus run(const Arguments& arguments) {
    const index::Folder index = index::open_folder(arguments.operands[0]);
    const std::optional<index::JobStatus> status = index::read_job_status(index);
    if (!status) {
        // It explains a folder that is no index.
        index::read_manifest(index);
        throw Error(index.path() + " has no record of its last job");
    }
    if (arguments.has("json")) {
        JsonWriter json;
        index::write_json(json, *status);
        print_line(json.take());
        return exit_done;
    }
    print_headline(*status);
    if (status->state != State::done && !status->phases.empty()) {
        print_progress(status->phases.back(), status->state == State::running);
        print_slowest(status->ranks);
    }
    if (status->state == State::running) return exit_done;
    print_times(*status);
    print_values("Settings", status->settings);
    print_values("Versions", status->versions);
    return exit_done;
}

}  // namespace

Command status_command() {
    return {"status", "INDEX", "Show how a job is going, or how the last one went.", {json_option}, run};
}

}  // namespace windrow::apps
