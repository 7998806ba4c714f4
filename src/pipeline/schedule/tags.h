#pragma once

#include <string>
#include <vector>

#include "pipeline/config/settings.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

/// Slurm's name for it, if there is one.
std::string node_name();

/// Collective: each rank's tags, from its settings and, if work is steered, from its node's Slurm features.
std::vector<Tags> gather_tags(Cluster& cluster, const Settings& settings);

/// Throws UsageError if some work could go to no rank.
extract::Steering plan_steering(const Settings& settings, const std::vector<Tags>& tags_of_ranks, int rank);

}  // namespace windrow::pipeline
