#pragma once

#include "index/read/journal.h"

namespace windrow::pipeline {

/// Whether a source has an item that would be carved or searched for slack now, and was not before.
bool may_hold_deleted_data(const index::Index& index, const index::VersionState& current,
                           const DeletedData& wanted);

}  // namespace windrow::pipeline
