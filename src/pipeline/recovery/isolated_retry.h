#pragma once

#include <functional>
#include <string>
#include <tuple>

#include "extract/walk/work_item.h"
#include "pipeline/config/settings.h"

// An item that was in hand when a rank died is first read in a process of its own, from where the rank died
// to its next row. So a poison item cannot kill the job twice, and no item is blamed for a kill from outside.
namespace windrow::pipeline {

struct IsolatedRetry {
    Settings settings;
    extract::Steering steering;
    std::string scratch;
    WorkUnit unit;

    auto members() { return std::tie(settings, steering, scratch, unit); }
};

/// Whether a work item of `retry.unit` kills the process that retries it.
bool dies_in_isolation(IsolatedRetry retry, const extract::WorkItem& work_item,
                       const std::function<void()>& while_waiting);

/// The main function of that process.
void run_isolated_retry(IsolatedRetry retry);

}  // namespace windrow::pipeline
