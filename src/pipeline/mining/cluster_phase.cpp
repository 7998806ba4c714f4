#include "pipeline/mining/cluster_phase.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "analysis/clusters/k_means.h"
#include "base/quantity.h"
#include "base/serial.h"
#include "base/stop.h"
#include "pipeline/mining/column_job.h"
#include "pipeline/mining/latent_space.h"

namespace windrow::pipeline {
namespace {

using analysis::Vectors;

std::string as_bytes(const std::vector<float>& values) {
    return std::string(bytes_of_array(std::span(values)));
}

std::vector<float> as_floats(const std::string& bytes) {
    std::vector<float> values(bytes.size() / sizeof(float));
    std::copy_n(bytes.data(), bytes.size(), reinterpret_cast<char*>(values.data()));
    return values;
}

/// Collective: gives all ranks the first one's values.
void share(Cluster& cluster, Vectors& vectors) {
    vectors = {cluster.broadcast(vectors.dimensions), as_floats(cluster.broadcast(as_bytes(vectors.values)))};
}

/// Collective. Runs `step`, and ends the job on all ranks if it was stopped on any.
void unless_stopped(const Rank& rank, const std::function<void()>& step) {
    try {
        step();
    } catch (const Stopped&) {
        // All ranks stop together, below.
    }
    if (!rank.cluster.any(stop_requested())) return;
    rank.monitor.end_phase();
    throw JobStopped();
}

/// Collective: the ranks share the runs of k-means, and the first gets the centres of the best.
Vectors find_best_centres(const Rank& rank, const Vectors& places) {
    struct Run {
        uint32_t seed = 0;
        /// The bits of a positive double, which are in the order of its values.
        uint64_t fit = 0;
        std::string centres;

        auto members() { return std::tie(seed, fit, centres); }
    };
    constexpr uint32_t seeds = 10;
    std::vector<Run> runs;
    unless_stopped(rank, [&] {
        for (uint32_t seed = rank.cluster.rank(); seed < seeds; seed += rank.cluster.size()) {
            const analysis::Clustering found =
                analysis::find_centres(places, rank.request.clusters, seed, throw_if_stopped);
            runs.push_back({seed, std::bit_cast<uint64_t>(found.fit), as_bytes(found.centres.values)});
        }
    });
    runs = rank.cluster.gather(std::move(runs));
    if (runs.empty()) return {};
    const auto best =
        std::ranges::max_element(runs, {}, [](const Run& run) { return std::pair(run.fit, run.seed); });
    return {places.dimensions, as_floats(best->centres)};
}

/// Puts the centres in the order of their clusters' falling sizes in the sample, and finds each one's words.
std::vector<search::ClusterSummary> describe_clusters(const Sample& sample, Vectors& centres) {
    constexpr size_t words_of_a_cluster = 10;
    std::vector<std::vector<size_t>> members(centres.size());
    std::vector<float> means(sample.space.terms.size());
    for (size_t row = 0; row < sample.rows.size(); ++row) {
        members[analysis::nearest_centre(sample.places.at(row), centres)].push_back(row);
        for (const auto [term, value] : sample.rows.row(row))
            means[term] += value / static_cast<float>(sample.rows.size());
    }
    std::vector<size_t> order(centres.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t centre) { return members[centre].size(); });

    Vectors ordered{centres.dimensions};
    std::vector<search::ClusterSummary> clusters;
    for (const size_t centre : order) {
        std::ranges::copy(centres.at(centre), std::back_inserter(ordered.values));
        // A word tells by how far its mean weight in the cluster lies above that in all items.
        std::vector<std::pair<float, uint32_t>> excess;
        for (uint32_t term = 0; term < means.size(); ++term) excess.emplace_back(-means[term], term);
        for (const size_t row : members[centre]) {
            for (const auto [term, value] : sample.rows.row(row))
                excess[term].first += value / static_cast<float>(members[centre].size());
        }
        std::erase_if(excess, [](const auto& each) { return each.first < 0; });
        std::ranges::sort(excess, std::greater());
        excess.resize(std::min(excess.size(), words_of_a_cluster));
        search::ClusterSummary& cluster = clusters.emplace_back();
        for (const auto& [weight, term] : excess) cluster.words.push_back(sample.space.terms[term]);
    }
    centres = std::move(ordered);
    return clusters;
}

/// Collective. Rank 0 gets the size of each cluster.
std::vector<uint64_t> place_items(const Rank& rank, const index::Index& index, const LatentSpace& space,
                                  const Vectors& centres) {
    constexpr uint64_t words_in_task = 200'000;
    ColumnSorter sorter(rank, index,
                        {column_for({std::string(search::cluster_field), "number", false,
                                     std::string(search::cluster_maker)}),
                         {std::string(search::vectors_column), index::SideType::bytes, {}}});
    search::TermCounter counter = space.make_counter(index);
    std::vector<uint64_t> sizes(centres.size());
    std::vector<float> place;
    share_items(rank, index, words_in_task, [&](RowRef item) {
        if (!analysis::project(space.weigh(counter.count(item)), space.term_vectors, place))
            return sorter.add(1, item, {});
        const size_t centre = analysis::nearest_centre(place, centres);
        ++sizes[centre];
        sorter.add(0, item, {{std::to_string(centre + 1)}});
        sorter.add(1, item, {{search::quantise(place)}});
    });
    unless_stopped(rank, [] {});
    sorter.finish(true);
    std::vector<uint64_t> all(sizes.size());
    rank.cluster.collect(sizes, [&](const std::vector<uint64_t>& some) {
        std::ranges::transform(all, some, all.begin(), std::plus());
    });
    return all;
}

void store_summaries(const Rank& rank, const std::vector<search::ClusterSummary>& clusters) {
    index::SideColumnRecord column{std::string(search::clusters_column), index::SideType::bytes, {}};
    index::SideColumnWriter writer(rank.request.index, rank.state.generation, column);
    writer.add(search::clusters_key(), pack(clusters));
    std::move(writer).finish(column);
    rank.workspace->transaction().put_side_column(std::move(column));
}

}  // namespace

void ClusterPhase::run(const Rank& rank, PhaseResults& results) {
    Cluster& cluster = rank.cluster;
    rank.monitor.end_phase();
    rank.monitor.begin_phase("clustering", "Clustering");
    const index::Index index(rank.request.index, results.manifest);
    Sample sample;
    unless_stopped(rank, [&] {
        if (!cluster.is_first()) return;
        sample = learn_latent_space(index, rank.request.clusters, rank.request.dimensions);
        if (sample.places.size() >= rank.request.clusters) return;
        rank.workspace->transaction().roll_back();
        throw Error(fmt::format("too few items share words for {}: {}",
                                format_count(rank.request.clusters, "cluster"),
                                format_count(sample.places.size())));
    });
    share(cluster, sample.places);
    Vectors centres = find_best_centres(rank, sample.places);
    std::vector<search::ClusterSummary>& clusters = results.summary.clusters;
    if (cluster.is_first()) clusters = describe_clusters(sample, centres);

    LatentSpace space = std::exchange(sample, {}).space;
    space.terms = cluster.broadcast(space.terms);
    space.rarities = as_floats(cluster.broadcast(as_bytes(space.rarities)));
    share(cluster, space.term_vectors);
    share(cluster, centres);
    const std::vector<uint64_t> sizes = place_items(rank, index, space, centres);
    if (!cluster.is_first()) return;
    for (size_t number = 0; number < clusters.size(); ++number) clusters[number].items = sizes[number];
    store_summaries(rank, clusters);
}

}  // namespace windrow::pipeline
