#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

struct Failure {
    std::string message;
    ExitStatus status = exit_failed;

    auto members() { return std::tie(message, status); }
};

/// Collective: runs a step that may fail on any rank. If it does, all ranks get the same one of its failures,
/// so that the user gets one line and not one for each rank.
template <class Step>
std::optional<Failure> first_failure(Cluster& cluster, Step step) {
    std::vector<Failure> failures;
    try {
        step();
    } catch (const std::exception& error) {
        failures.push_back({error.what(), exit_status_for(error)});
    }
    failures = cluster.gather(std::move(failures));
    failures.resize(std::min<size_t>(failures.size(), 1));
    failures = cluster.broadcast(failures);
    return failures.empty() ? std::nullopt : std::optional(failures.front());
}

}  // namespace windrow::pipeline
