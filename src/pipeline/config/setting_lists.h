#pragma once

#include <array>

#include "pipeline/config/setting.h"
#include "pipeline/config/settings.h"

// Each feature's settings, from its own file. config/defaults.toml explains them and gives their defaults.
namespace windrow::pipeline {

SettingList core_settings(Settings& settings);
SettingList input_settings(Settings& settings);
SettingList schema_settings(Settings& settings);
SettingList storage_settings(Settings& settings);
SettingList cull_settings(Settings& settings);
SettingList deleted_settings(Settings& settings);

inline constexpr std::array setting_lists = {
    &core_settings, &input_settings, &schema_settings, &storage_settings, &cull_settings, &deleted_settings,
};

}  // namespace windrow::pipeline
