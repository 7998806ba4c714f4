#pragma once

#include "base/error.h"
#include "pipeline/phases/rank.h"
#include "pipeline/phases/settle.h"

namespace windrow::pipeline {

/// Collective, after the commit: if the index keeps natives, copies the new ones or, for `reindex`, drops the
/// old. Returns exit_failed if the job asked for natives and some file could not be copied.
ExitStatus update_natives(const Rank& rank, Settlement& settlement);

}  // namespace windrow::pipeline
