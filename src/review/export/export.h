#pragma once

#include "base/error.h"
#include "review/export/request.h"

namespace windrow::review {

/// The whole of `windrow export`. The folder appears, whole, only at the end.
ExitStatus run_export(const ExportRequest& request);

}  // namespace windrow::review
