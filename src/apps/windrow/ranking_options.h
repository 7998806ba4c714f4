#pragma once

#include <optional>
#include <vector>

#include "apps/common/command.h"
#include "search/ranking/ranker.h"

namespace windrow::apps {

std::vector<Option> with_ranking_options(std::vector<Option> options);

/// Nothing if none of those options is given.
std::optional<search::RankingModel> read_ranking_model(const Arguments& arguments);

}  // namespace windrow::apps
