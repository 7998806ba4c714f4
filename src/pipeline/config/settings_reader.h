#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/format/job_status.h"
#include "pipeline/config/setting.h"
#include "pipeline/config/settings.h"

// Settings come from the defaults, then a job file, then options. What is wrong throws UsageError.
namespace windrow::pipeline {

using Origins = decltype(Settings::origins);

/// Reads a TOML file, whose keys must all be in the list.
Origins apply_settings_file(const SettingList& all, const std::string& path);

Settings default_settings();
void apply_job_file(Settings& settings, const std::string& path);
/// `key` is as in a job file, such as "limits.depth".
void apply_setting(Settings& settings, std::string_view key, std::string_view value);
/// Every key, with its value as text.
std::vector<index::NamedValue> list_values(Settings settings);
/// Checks the file of passwords, if there is one, and makes its path absolute.
void locate_passwords(Settings& settings);

}  // namespace windrow::pipeline
