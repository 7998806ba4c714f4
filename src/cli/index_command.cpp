#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/utf8.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/settings_reader.h"

namespace windrow {
namespace {

Settings read_settings(const Arguments& arguments) {
    Settings settings = default_settings();
    if (const std::optional<std::string> path = arguments.value("job")) apply_job_file(settings, *path);
    for (const std::string& assignment :
         arguments.has("set") ? arguments.options.at("set") : std::vector<std::string>()) {
        const size_t equals = assignment.find('=');
        if (equals == std::string::npos)
            throw UsageError(fmt::format("--set takes KEY=VALUE, not `{}`", assignment));
        apply_setting(settings, assignment.substr(0, equals), assignment.substr(equals + 1));
    }
    for (const char* key : {"ranks", "memory", "scratch", "custodian", "readers", "passwords"}) {
        if (const std::optional<std::string> value = arguments.value(key))
            apply_setting(settings, key, *value);
    }
    settings.strict |= arguments.has("strict");
    settings.prune |= arguments.has("prune");
    settings.json = arguments.has("json");
    settings.terminal = ::isatty(STDERR_FILENO) != 0;
    settings.custodian = escape_stray_bytes(settings.custodian);
    if (!settings.scratch.empty()) settings.scratch = canonical_path(settings.scratch);
    locate_passwords(settings);
    return settings;
}

/// Canonical, sorted, and without those that lie within another, so that no file is met twice.
std::vector<std::string> read_inputs(const std::vector<std::string>& paths, const std::string& index) {
    std::set<std::string, std::less<>> all;
    for (const std::string& path : paths) {
        struct stat status {};
        if (::stat(path.c_str(), &status) != 0) throw SystemError("read", path);
        if (S_ISFIFO(status.st_mode))
            throw Error(path + " is a pipe; sources are files and folders, which can be read again");
        if (is_within(*all.insert(canonical_path(path)).first, index)) {
            throw UsageError(fmt::format("{} lies within the index; give -o a folder of its own", path));
        }
    }
    std::vector<std::string> inputs;
    std::ranges::copy_if(all, std::back_inserter(inputs), [&](const std::string& path) {
        return !any_folder_above(path, [&](std::string_view folder) { return all.contains(folder); });
    });
    return inputs;
}

ExitStatus run(const Arguments& arguments) {
    const std::string output = arguments.value("output").value_or("");
    if (output.empty()) throw UsageError("-o INDEX is missing: the folder to write the index to");
    const Settings settings = read_settings(arguments);
    const std::string index = canonical_path(output);
    if (is_within(settings.scratch, index)) {
        throw UsageError(
            "scratch is inside the index by default; give --scratch only for a folder elsewhere");
    }
    launch_job({index, read_inputs(arguments.operands, index), settings});
}

}  // namespace

Command index_command() {
    return {"index",
            "PATH...",
            "Index files and folders, or resume or update an index.",
            {{"output,o", "INDEX", "the index folder; required"},
             {"job", "FILE", "a TOML file of settings"},
             {"ranks", "N", "ranks to start, when not under srun or mpirun (one for each core)"},
             {"memory", "SIZE", "the budget of one rank, such as 512M"},
             {"scratch", "DIR", "a shared folder for sorted runs (inside the index)"},
             {"custodian", "NAME", "whose files these are"},
             passwords_option,
             {"readers", "WHO", "who may read the index: owner, group or all (owner)"},
             {"prune", "", "remove the files that have gone from these paths"},
             {"strict", "", "exit with status 3 if any item is in trouble"},
             {"set", "KEY=VALUE", "any setting, such as limits.depth=20", true},
             json_option},
            run};
}

}  // namespace windrow
