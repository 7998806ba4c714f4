// Measures what a whole job cannot show apart. Each line of output is one JSON object.
//
//     mpirun -n N cluster-probe dispatch TASKS    rank 0's CPU time for handing out empty tasks
//     cluster-probe merge MEMBERS RUN...          what each member of a team would merge, one after another

#include <fmt/core.h>

#include <ctime>
#include <filesystem>
#include <map>

#include "index/write/invert/run.h"
#include "index/write/merge/segment_writer.h"
#include "pipeline/schedule/dispatcher.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace index;
using namespace pipeline;

/// Of all threads.
double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void probe_dispatch(uint64_t count) {
    Cluster cluster;
    cluster.broadcast(0);
    const double start = cpu_seconds();
    Dispatcher dispatcher(cluster);
    if (cluster.is_first()) {
        std::vector<Task> tasks(count, Task{.weight = 1});
        tasks.push_back({.bytes = "last"});
        dispatcher.add(std::move(tasks));
        // Rank 0 takes none itself, as that needs no message.
        while (!cluster.try_receive(Cluster::anyone, Tag::status))
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    uint64_t taken = 0;
    while (const auto task = dispatcher.next([] {})) {
        task->bytes.empty() ? void(++taken) : cluster.send(0, Tag::status, {});
    }
    dispatcher.finish();
    const double seconds = cpu_seconds() - start;
    uint64_t total = 0;
    cluster.collect(taken, [&](uint64_t some) { total += some; });
    if (cluster.is_first()) fmt::print("{{\"tasks\": {}, \"cpu_seconds\": {}}}\n", total, seconds);
}

/// What a member does before it merges, whatever its share.
double seconds_to_open(std::span<const std::string> run_paths) {
    const double start = cpu_seconds();
    std::vector<Run> runs;
    std::vector<const SparseIndex*> sparse_indexes;
    runs.reserve(run_paths.size());
    sparse_indexes.reserve(run_paths.size());
    for (const std::string& path : run_paths)
        sparse_indexes.push_back(&runs.emplace_back(open_run(path)).stream.sparse_index);
    share_keys(sparse_indexes, 2);
    return cpu_seconds() - start;
}

void probe_merge(size_t members, std::span<const std::string> run_paths) {
    SegmentPlan plan{{"probe"}, {run_paths.begin(), run_paths.end()}};
    for (const std::string& path : run_paths) plan.record.runs.push_back(open_run(path).record);
    const double open_seconds = seconds_to_open(run_paths);
    const TemporaryFolder index;
    // The runs' folder also has their catalogs and text.
    const std::filesystem::path kept = std::filesystem::absolute(run_paths.front()).parent_path();
    for (const char* folder : {"catalog", "text"}) {
        std::filesystem::copy(kept / folder, index / folder);
    }
    std::map<std::string, uint64_t> counters;
    const auto reserve = [&](std::string_view table, uint64_t count) {
        return (counters[std::string(table)] += count) - count;
    };
    for (size_t number = 0; number < members; ++number) {
        uint64_t bytes = 0;
        const double start = cpu_seconds();
        merge_share(index.path(), {}, plan,
                    {number, members, reserve, [&](uint64_t more) { bytes += more; }});
        fmt::print("{{\"bytes\": {}, \"cpu_seconds\": {}, \"open_seconds\": {}}}\n", bytes,
                   cpu_seconds() - start, open_seconds);
    }
}

}  // namespace
}  // namespace windrow

int main(int argument_count, char** arguments) try {
    const std::vector<std::string> words(arguments + 1, arguments + argument_count);
    const uint64_t count = std::stoull(words.at(1));
    words[0] == "dispatch" ? windrow::probe_dispatch(count)
                           : windrow::probe_merge(count, std::span(words).subspan(2));
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "cluster-probe: {}\n", error.what());
    return 1;
}
