#include <sys/stat.h>

#include <filesystem>

#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "base/ascii.h"
#include "base/container.h"
#include "index/format/manifest.h"
#include "model/url.h"
#include "pipeline/config/job_check.h"

namespace windrow::apps {
namespace {

/// People often leave a link to the new place behind, which must not be followed.
std::string read_old_place(const std::string& given, const std::string& to) {
    std::string from = canonical_place(given);
    if (from == to && !is_url(to)) {
        const std::string plain = std::filesystem::absolute(given).lexically_normal();
        any_place_above(plain, [&](std::string_view above) {
            from = join_path(canonical_path(std::string(above)), plain.substr(join_path(above, {}).size()));
            if (from.size() > 1 && from.ends_with('/')) from.pop_back();
            return from != to;
        });
    }
    if (from == to) throw UsageError("the old and the new place are the same: " + to);
    return from;
}

ExitStatus run(const Arguments& arguments) {
    if (is_url(to_lower(arguments.operands[0])))
        throw UsageError("an index in S3 cannot be changed; run this on the index in its folder");
    index::require_index(arguments.operands[0]);
    const std::string folder = canonical_path(arguments.operands[0]);
    const std::string to = canonical_place(arguments.operands[2]);
    const std::string from = read_old_place(arguments.operands[1], to);
    if (!is_url(to)) {
        require_bound_into_image(to);
        if (struct stat status{}; ::stat(to.c_str(), &status) != 0) throw SystemError("read", to);
        if (is_within(to, folder)) throw UsageError(to + " lies within the index");
    }
    pipeline::Settings settings = read_job_settings(arguments, folder);
    pipeline::resolve_schema(settings, folder);
    launch_job({.index = folder,
                .settings = settings,
                .kind = pipeline::JobKind::move,
                .move = {from, to, arguments.has("quick"), arguments.has("force")}});
}

}  // namespace

Command move_command() {
    std::vector<Option> options =
        with_job_options({{"quick", "", "do not read a copy that has the same size and modification time"},
                          {"force", "", "go ahead although the new place lacks files"}});
    std::erase_if(options, [](const Option& each) {
        return each.name == "passwords" || each.name == "tags" || each.name == "steer" ||
               each.name == "strict";
    });
    return {"move", "INDEX OLD NEW", "Tell an index that its sources have moved.", options, run};
}

}  // namespace windrow::apps
