#pragma once

#include <memory>
#include <string>
#include <tuple>

#include "apps/serve/job_order.h"

namespace windrow::apps {

/// In a job's folder: its standard output, and its messages.
constexpr std::string_view job_output_file = "output";
constexpr std::string_view job_log_file = "log";

/// Runs jobs so that they go on without the server, and finds them again from their folders alone.
class JobRunner {
  public:
    enum class Stage : uint8_t { waiting, running, gone };

    virtual ~JobRunner() = default;

    /// Returns the id of its process, or the one that Slurm gives it.
    virtual std::string start(const std::string& folder, const JobOrder& order,
                              const JobRules& rules) const = 0;
    virtual Stage stage(const std::string& folder, const std::string& id) const = 0;
    /// Asks it to stop, or takes it out of the queue.
    virtual void cancel(const std::string& folder, const std::string& id) const = 0;
    /// The least time between two looks at the stage.
    virtual double seconds_between_looks() const = 0;
};

const JobRunner& job_runner(bool uses_slurm);

}  // namespace windrow::apps
