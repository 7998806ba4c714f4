#pragma once

#include <functional>
#include <string>
#include <tuple>

#include "extract/walk/work_item.h"
#include "pipeline/config/settings.h"

// A suspect is tried alone: in a process of its own, from where its rank died to its next row. So a second
// death costs the job nothing, and a job that is killed from outside convicts nobody.
namespace windrow::pipeline {

struct Trial {
    Settings settings;
    extract::Steering steering;
    std::string scratch;
    WorkUnit unit;

    auto members() { return std::tie(settings, steering, scratch, unit); }
};

/// Whether the work item kills the process that tries it. It is of the trial's work unit.
bool fails_trial(Trial trial, const extract::WorkItem& work_item, const std::function<void()>& while_waiting);

/// The life of that process.
void stand_trial(Trial trial);

}  // namespace windrow::pipeline
