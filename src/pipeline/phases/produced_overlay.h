#pragma once

#include "extract/production/produced_document.h"
#include "index/read/index.h"

namespace windrow::pipeline {

/// What an OCR overlay needs to read a row of a load file again, as the index has it. Throws Trouble unless
/// its native and pages are still in the production's folder, and are as they were.
extract::ProducedDocument recall_produced_document(const index::Index& index, RowRef row);

}  // namespace windrow::pipeline
