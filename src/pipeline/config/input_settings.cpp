#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/ascii.h"
#include "base/error.h"
#include "base/time_zone.h"
#include "pipeline/config/setting_lists.h"

namespace windrow::pipeline {
namespace {

std::string read_zone(const Given& given) {
    return given.text().empty() ? std::string() : TimeZone(given.text()).name();
}

Setting zone_setting(std::string& zone) {
    Setting setting = text_setting("timezone", zone, 0);
    setting.read = [&zone](const Given& given) { zone = read_zone(given); };
    return setting;
}

Setting paths_setting(std::vector<JobInput>& inputs) {
    const auto read = [&inputs](Given given) {
        given.is_list = true;
        inputs.clear();
        for (const std::string& path : given.list()) inputs.push_back({given.locate(path)});
    };
    return {"inputs", read, [] { return std::vector<index::NamedValue>(); }};
}

Setting load_files_setting(std::vector<std::string>& paths) {
    Setting setting = list_setting("load_files", paths);
    setting.read = [&paths](Given given) {
        given.is_list = true;
        paths.clear();
        for (const std::string& path : given.list()) paths.push_back(given.locate(path));
    };
    return setting;
}

/// The keys are such as "inputs.2.path", or "inputs.path" where there is only one.
Setting tables_setting(std::vector<JobInput>& inputs) {
    const auto read = [&inputs](const Given& given) {
        const size_t dot = given.name.find('.');
        const size_t number = dot == std::string::npos ? 1 : std::strtoul(given.name.c_str(), nullptr, 10);
        const std::string key = given.name.substr(dot + 1);
        if (number == 0 || number > inputs.size() + 1)
            throw UsageError("each input is a table under [[inputs]], with a path");
        inputs.resize(std::max(inputs.size(), number));
        JobInput& input = inputs[number - 1];
        if (key == "path") return path_setting(key, input.path).read(given);
        if (key == "custodian") return text_setting(key, input.custodian, 1000).read(given);
        if (key == "timezone") return zone_setting(input.timezone).read(given);
        throw UsageError(
            fmt::format("there is no setting `{}`; an input has path, custodian and timezone", key));
    };
    const auto show = [&inputs] {
        std::vector<index::NamedValue> values;
        for (const JobInput& input : inputs) {
            if (!input.custodian.empty()) values.push_back({"custodian of " + input.path, input.custodian});
            if (!input.timezone.empty()) values.push_back({"timezone of " + input.path, input.timezone});
        }
        return values;
    };
    return {"inputs.*", read, show};
}

Setting annotator_setting(std::vector<std::string>& command) {
    const auto read = [&command](const Given& given) {
        if (!given.is_list)
            throw UsageError(R"(an annotator is written ["program", "argument"], as no shell sees it)");
        command = given.texts;
        // The job's own scripts and models lie beside the job file.
        for (std::string& word : command) {
            if (word.starts_with("./") || word.starts_with("../")) word = canonical_path(given.locate(word));
        }
    };
    // Only the program: its arguments may hold a key.
    return {"annotator", read, [&command] {
                return std::vector<index::NamedValue>{{"annotator", command.empty() ? "" : command[0]}};
            }};
}

Setting variables_setting(std::vector<std::string>& entries) {
    Setting setting = list_setting("annotator_environment", entries);
    // Only the names: a value may be a key.
    setting.show = [&entries] {
        std::string names;
        for (const std::string& entry : entries)
            (names += names.empty() ? "" : ",") += entry.substr(0, entry.find('='));
        return std::vector<index::NamedValue>{{"annotator_environment", names}};
    };
    return setting;
}

}  // namespace

SettingList input_settings(Settings& settings) {
    return {
        paths_setting(settings.inputs),
        tables_setting(settings.inputs),
        zone_setting(settings.timezone),
        list_setting("include", settings.include),
        list_setting("exclude", settings.exclude),
        load_files_setting(settings.load_files),
        choice_setting("date_order", settings.date_order, {"month-first", "day-first"}),
        annotator_setting(settings.extract.formats.annotator),
        variables_setting(settings.extract.formats.annotator_environment),
    };
}

}  // namespace windrow::pipeline
