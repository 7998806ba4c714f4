#pragma once

#include <vector>

#include "apps/common/command.h"
#include "apps/windrow/topics.h"
#include "search/searcher.h"

namespace windrow::apps {

/// Adds those of `search --topics`.
std::vector<Option> with_topic_options(std::vector<Option> options);

std::vector<Topic> read_topics(const Arguments& arguments);

/// Prints the best hits of each topic as trec_eval reads them. The topics are searched within the
/// searcher's scope.
ExitStatus print_trec_run(search::Searcher& searcher, const std::vector<Topic>& topics,
                          const Arguments& arguments);

}  // namespace windrow::apps
