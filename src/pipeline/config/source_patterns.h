#pragma once

#include <string>
#include <string_view>

#include "pipeline/config/request.h"

// What a job says of each file within its inputs.
namespace windrow::pipeline {

/// That of the innermost input that has one, else the job's.
const std::string& custodian_for(const Settings& settings, std::string_view path);
const std::string& timezone_for(const Settings& settings, std::string_view path);

/// By the job's patterns, which see only the part of the path that lies below its input.
bool is_excluded(const JobRequest& request, const std::string& path, bool is_folder);

}  // namespace windrow::pipeline
