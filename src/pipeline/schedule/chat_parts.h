#pragma once

#include <string>

#include "index/read/journal.h"
#include "pipeline/config/request.h"

namespace windrow::pipeline {

/// For a file of an unpacked chat export: whether the file before or after it has come, gone or changed since
/// it was read. The two may share a day, which only one of them gives.
bool has_changed_chat_part(const JobRequest& request, const index::Index& index, const std::string& path,
                           const index::VersionState& current);

}  // namespace windrow::pipeline
