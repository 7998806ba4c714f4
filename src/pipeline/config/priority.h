#pragma once

#include <string>

#include "pipeline/config/settings.h"

namespace windrow::pipeline {

/// Settles the names in duplicates.priority, and warns of each that neither the index nor the job has.
/// A single text is a list with commas, unless it is one name, as "Lee, Ann" may be.
void resolve_priority(Settings& settings, const std::string& index);

}  // namespace windrow::pipeline
