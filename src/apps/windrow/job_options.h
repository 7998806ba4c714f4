#pragma once

#include <vector>

#include "apps/common/command.h"
#include "pipeline/config/settings_reader.h"

// What the commands that run under MPI have in common.
namespace windrow::apps {

/// The command's own options, and then the common ones.
std::vector<Option> with_job_options(std::vector<Option> own);

/// Applies the job file, and then the options.
pipeline::Settings read_job_settings(const Arguments& arguments, const std::string& index,
                                     pipeline::Settings settings = pipeline::default_settings());

}  // namespace windrow::apps
