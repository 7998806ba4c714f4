// Runs each of Cluster's collectives on messages from none to megabytes, under mpirun. Every rank can work
// out what any other sends, and prints the name of each collective that gave it just that.

#include <fmt/core.h>

#include <array>

#include "pipeline/mpi/cluster.h"

namespace windrow {
namespace {

using Strings = std::vector<std::string>;

constexpr std::array<size_t, 6> sizes = {0, 1, 13, 70'001, 3'000'001, 6};

Strings message(size_t round, int from, int to = 0) {
    const size_t size = sizes[(round + from + size_t{2} * to) % sizes.size()];
    if (size == 0) return {};
    return {std::string(size, static_cast<char>('a' + from)), fmt::format("{} to {}", from, to)};
}

void probe(pipeline::Cluster& cluster, size_t round) {
    const int rank = cluster.rank();
    const auto all_for = [&](int to) {
        Strings all;
        for (int from = 0; from < cluster.size(); ++from) {
            for (std::string& each : message(round, from, to)) all.push_back(std::move(each));
        }
        return all;
    };
    const auto report = [](const char* name, bool is_right) {
        fmt::print("{}:{}\n", name, is_right ? "right" : "wrong");
    };
    report("gather", cluster.gather(message(round, rank)) == (rank == 0 ? all_for(0) : Strings()));
    report("all_gather", cluster.all_gather(message(round, rank)) == all_for(0));
    std::vector<Strings> for_ranks(cluster.size());
    for (int to = 0; to < cluster.size(); ++to) for_ranks[to] = message(round, rank, to);
    report("all_to_all", cluster.all_to_all(std::move(for_ranks)) == all_for(rank));
    report("any", cluster.any(std::cmp_equal(rank, round)) == std::cmp_less(round, cluster.size()));
    std::array<uint64_t, 2> words = {uint64_t{1} << rank, 0};
    cluster.unite_bits(words);
    report("unite_bits", words == std::array<uint64_t, 2>{(uint64_t{1} << cluster.size()) - 1, 0});
}

}  // namespace
}  // namespace windrow

int main() try {
    windrow::pipeline::Cluster cluster;
    for (size_t round = 0; round < windrow::sizes.size(); ++round) windrow::probe(cluster, round);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "collectives-probe: {}\n", error.what());
    return 1;
}
