#pragma once

#include <string>
#include <vector>

#include "pipeline/config/request.h"

// What can only be judged once all settings are read. Each throws UsageError, with the job file's line.
namespace windrow::pipeline {

/// Takes from the index, if it exists, what the job leaves unsaid of its schema. Refuses a schema that
/// differs from the index's, or whose parts do not fit together.
void resolve_schema(Settings& settings, const std::string& index);

/// Makes the paths of the job's inputs canonical, sorts them, and returns them with those of the command
/// line.
std::vector<std::string> resolve_inputs(Settings& settings, std::vector<std::string> paths);

/// Refuses a job that asks for a part that this build lacks.
void require_parts(const JobRequest& request);

/// Moves the annotator and its fields from the settings for parsers to `settings.annotation`. `of_index` is
/// the schema of the index that gets them. Throws UsageError.
void annotate_afterwards(Settings& settings, const Schema& of_index);

}  // namespace windrow::pipeline
