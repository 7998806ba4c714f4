#pragma once

#include <string>

#include "review/production/plan.h"

namespace windrow::review {

/// Writes the privilege log: a row of CSV for each document that is kept back, with its basis and the rules
/// that caught it. Withheld families that went out earlier are listed even if they have no hit.
void write_withheld_list(const std::string& path, const index::Index& index, const Selection& selection,
                         Lineages& lineages, const DateStyle& dates, const Plan& plan,
                         const index::BatesSeries& series);

}  // namespace windrow::review
