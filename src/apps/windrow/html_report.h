#pragma once

#include "apps/common/command.h"

namespace windrow::apps {

constexpr Option html_option{"html", "", "write the overview as one web page"};
constexpr Option html_output_option{"output,o", "FILE", "with --html, a private file to write it to"};

/// Whether `report` was given either of these.
bool wants_html_report(const Arguments& arguments);
ExitStatus write_html_report(const Arguments& arguments);

}  // namespace windrow::apps
