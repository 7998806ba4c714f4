#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "index/format/job_status.h"

// The kinds of setting. A feature lists its own with these, and settings_reader.cpp gathers the lists.
namespace windrow::pipeline {

/// A value as a job file or an option gives it.
struct Given {
    /// In lower case, such as "limits.depth".
    std::string key;
    /// Exactly one, unless it is a list.
    std::vector<std::string> texts;
    bool is_list = false;
    /// The job file and the line in it. Empty for an option.
    std::string file = {};
    uint64_t line = 0;
    /// What the star in the setting's key stands for.
    std::string name = {};

    /// The one value, without space around it.
    std::string_view text() const;
    /// A list's values, or a single value's parts between commas. None is empty.
    std::vector<std::string> list() const;
    /// A relative path starts from the job file's folder. An empty one stays empty.
    std::string locate(std::string_view path) const;
};

/// It refers to the variable that it sets.
struct Setting {
    /// One star may stand for a name of the user's, as in "steering.*".
    std::string key;
    /// Throws UsageError, to which the reader adds the file and line.
    std::function<void(const Given&)> read;
    /// Its keys and values, as `windrow status` shows them.
    std::function<std::vector<index::NamedValue>()> show;
};

using SettingList = std::vector<Setting>;

Setting count_setting(const std::string& key, uint64_t& value, uint64_t least, uint64_t most);
Setting size_setting(const std::string& key, uint64_t& value, uint64_t least, uint64_t most);
Setting switch_setting(const std::string& key, bool& value);
Setting text_setting(const std::string& key, std::string& value, size_t longest);
Setting path_setting(const std::string& key, std::string& value);
/// One of `choices` in any letter case, or empty.
Setting choice_setting(const std::string& key, std::string& value, const std::vector<std::string>& choices);
Setting list_setting(const std::string& key, std::vector<std::string>& values);

}  // namespace windrow::pipeline
