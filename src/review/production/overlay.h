#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "review/export/load_file.h"
#include "review/selection.h"

namespace windrow::review {

/// Writes a load file that brings the custodians and paths of earlier volumes' documents up to date, with
/// those of `fields` that new copies change. Notes in `earlier` what the other side now knows.
/// Returns the number of rows, and writes no file if that is 0.
uint64_t write_overlay(const std::string& path, const index::Index& index, const Selection& selection,
                       const ExportRequest& request, std::vector<LoadField> fields,
                       std::span<BatesRange> earlier);

}  // namespace windrow::review
