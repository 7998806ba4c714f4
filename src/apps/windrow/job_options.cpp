#include "apps/windrow/job_options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "apps/common/launch.h"
#include "base/output.h"
#include "base/utf8.h"
#include "extract/identify/known_set.h"
#include "pipeline/config/priority.h"

namespace windrow::apps {
namespace {

void apply_assignments(pipeline::Settings& settings, const Arguments& arguments, const Option& option,
                       const std::string& prefix) {
    const auto given = arguments.options.find(option.name);
    if (given == arguments.options.end()) return;
    for (const std::string& assignment : given->second) {
        const size_t equals = assignment.find('=');
        if (equals == std::string::npos)
            throw UsageError(
                fmt::format("--{} takes {}, not `{}`", option.name, option.value_name, assignment));
        pipeline::apply_setting(settings, prefix + assignment.substr(0, equals),
                                assignment.substr(equals + 1));
    }
}

constexpr Option set_option{"set", "KEY=VALUE", "any setting, such as limits.depth=20", true};
constexpr Option steer_option{"steer", "WHAT=TAG", "send `ocr` or a media type only to ranks with the tag",
                              true};

}  // namespace

std::vector<Option> with_job_options(std::vector<Option> own) {
    own.insert(own.end(), {{"job", "FILE", "a TOML file of settings"},
                           {"ranks", "N",
                            "ranks to start, when not under srun or mpirun (one a core, as memory allows)"},
                           {"ranks-that-fit", "", "only print how many ranks this machine's memory holds"},
                           {"memory", "SIZE", "the budget of one rank, such as 512M"},
                           {"scratch", "DIR", "a shared folder for sorted runs (inside the index)"},
                           passwords_option,
                           {"tags", "LIST", "this rank's tags, besides its node's Slurm features"},
                           steer_option,
                           {"strict", "", "exit with status 3 if any item is in trouble"},
                           set_option,
                           json_option});
    return own;
}

pipeline::Settings read_job_settings(const Arguments& arguments, const std::string& index,
                                     pipeline::Settings settings) {
    if (const std::optional<std::string> path = arguments.value("job"))
        pipeline::apply_job_file(settings, *path);
    // All ranks of an srun have one command line, but each may have its own environment.
    if (const char* tags = std::getenv("WINDROW_TAGS")) pipeline::apply_setting(settings, "tags", tags);
    apply_assignments(settings, arguments, set_option, {});
    apply_assignments(settings, arguments, steer_option, "steering.");
    for (const char* key :
         {"ranks", "memory", "scratch", "custodian", "readers", "passwords", "known", "tags"}) {
        if (const std::optional<std::string> value = arguments.value(key))
            pipeline::apply_setting(settings, key, *value);
    }
    for (const char* key : {"strict", "prune", "retry"}) {
        if (arguments.has(key)) pipeline::apply_setting(settings, key, "true");
    }
    for (const std::string key : {"carve", "slack", "ssdeep"}) {
        if (arguments.has(key)) pipeline::apply_setting(settings, "deleted." + key, "true");
    }
    if (arguments.has("natives")) pipeline::apply_setting(settings, "natives.enabled", "true");
    if (const std::optional<std::string> place = arguments.value("natives-in"))
        pipeline::apply_setting(settings, "natives.store", *place);
    if (const auto names = arguments.options.find("priority"); names != arguments.options.end()) {
        pipeline::apply_setting(settings, "duplicates.priority", names->second[0]);
        if (names->second.size() > 1) settings.schema().cull.priority = names->second;
    }
    settings.json = arguments.has("json");
    settings.terminal = ::isatty(STDERR_FILENO) != 0;
    settings.custodian = escape_stray_bytes(settings.custodian);
    if (!settings.scratch.empty()) settings.scratch = canonical_path(settings.scratch);
    if (is_within(settings.scratch, index))
        throw UsageError(
            "scratch is inside the index by default; give --scratch only for a folder elsewhere");
    if (settings.origins.contains("duplicates.priority")) pipeline::resolve_priority(settings, index);
    pipeline::locate_passwords(settings);
    if (extract::open_known_set(settings.extract.known))
        settings.extract.known = canonical_path(settings.extract.known);
    if (arguments.has("ranks-that-fit")) {
        print_line(std::to_string(ranks_that_fit(settings.memory)));
        finish_output();
        std::exit(exit_done);
    }
    return settings;
}

}  // namespace windrow::apps
