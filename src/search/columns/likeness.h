#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/read/index.h"
#include "search/match/hits.h"

// What `windrow cluster` stores: each item's cluster and place in the latent space, and each cluster's words.
namespace windrow::search {

constexpr std::string_view cluster_field = "cluster";
constexpr std::string_view cluster_maker = "k-means";
constexpr std::string_view vectors_column = "lsi vectors";
constexpr std::string_view clusters_column = "clusters";

struct ClusterSummary {
    uint64_t items = 0;
    /// The most telling first.
    std::vector<std::string> words;

    auto members() { return std::tie(items, words); }
};

/// The one key of the column of clusters, whose value is all of them, packed.
ItemId clusters_key();

/// Cluster 1 comes first. Throws UsageError if there are none.
std::vector<ClusterSummary> read_clusters(const index::Index& index);

[[noreturn]] void refuse_without_clusters();

/// One signed byte for each dimension, which keeps the vector's direction.
std::string quantise(std::span<const float> vector);

/// For `like:ID` or `like:ID~N`: the other items whose cosine with that one is at least N hundredths, which
/// is also their score. Throws UsageError.
std::function<Hits(const index::Index&)> read_like_field(std::string_view value, const Schema& schema);

}  // namespace windrow::search
