#pragma once

#include <vector>

#include "apps/common/command.h"
#include "search/match/hits.h"

namespace windrow::apps {

/// Adds those of `search --topics`.
std::vector<Option> with_topic_options(std::vector<Option> options);

/// Prints the best hits of each topic as trec_eval reads them. `within` is null for all items.
ExitStatus print_trec_run(const index::Index& index, const Arguments& arguments, const search::Hits* within);

}  // namespace windrow::apps
