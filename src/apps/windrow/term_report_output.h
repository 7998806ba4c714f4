#pragma once

#include "apps/windrow/table_output.h"
#include "base/error.h"
#include "review/term_report.h"

namespace windrow::apps {

/// Names on standard error each term that could not be run, and then returns the status for bad usage.
ExitStatus print_term_report(const review::TermReport& report, const review::Selector& selector,
                             bool by_custodian, ReportFormat format);

}  // namespace windrow::apps
