#pragma once

#include <string>

#include "review/export/lineages.h"
#include "review/export/load_fields.h"

namespace windrow::review {

/// Writes a row of CSV for each document that is kept back, with the reasons, as the start of a privilege
/// log. Withheld families that went out earlier are listed even if they have no hit.
void write_withheld_list(const std::string& path, const index::Index& index, const Selection& selection,
                         Lineages& lineages, const DateStyle& dates);

}  // namespace windrow::review
