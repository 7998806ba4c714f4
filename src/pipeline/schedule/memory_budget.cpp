#include "pipeline/schedule/memory_budget.h"

#include <algorithm>
#include <map>

#include "base/memory_limit.h"
#include "base/quantity.h"
#include "pipeline/schedule/tags.h"

namespace windrow::pipeline {
namespace {

struct NodeMemory {
    std::string node;
    uint64_t bytes = 0;

    auto members() { return std::tie(node, bytes); }
};

}  // namespace

void fit_memory_budget(Cluster& cluster, JobRequest& request) {
    const std::vector<NodeMemory> ranks =
        cluster.gather(std::vector{NodeMemory{node_name(), usable_memory()}});
    std::map<std::string, uint64_t> ranks_on_node;
    for (const NodeMemory& rank : ranks) ++ranks_on_node[rank.node];
    uint64_t share = UINT64_MAX;
    for (const NodeMemory& rank : ranks) share = std::min(share, rank.bytes / ranks_on_node[rank.node]);
    share = std::max(cluster.broadcast(share), least_rank_memory);
    if (share >= request.settings.memory) return;

    request.settings.memory = share;
    for (index::NamedValue& setting : request.listed_settings) {
        if (setting.name == "memory") setting.value = format_size(share);
    }
}

}  // namespace windrow::pipeline
