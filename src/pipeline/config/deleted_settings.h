#pragma once

#include "pipeline/config/settings.h"

namespace windrow::pipeline {

/// Throws UsageError if the job asks for deleted data or ssdeep hashes, and cannot get them.
void check_deleted_settings(const Settings& settings);

}  // namespace windrow::pipeline
