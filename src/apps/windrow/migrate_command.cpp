#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "index/read/presence.h"
#include "pipeline/config/job_check.h"

namespace windrow::apps {
namespace {

ExitStatus run(const Arguments& arguments) {
    index::read_whole_manifest(arguments.operands[0]);
    const std::string folder = canonical_path(arguments.operands[0]);
    pipeline::Settings settings = read_job_settings(arguments, folder);
    pipeline::resolve_schema(settings, folder);
    launch_job({.index = folder,
                .settings = settings,
                .kind = pipeline::JobKind::migrate,
                .migrates_all = arguments.has("all")});
}

}  // namespace

Command migrate_command() {
    return {"migrate", "INDEX", "Read again the files whose readers have changed, from natives or sources.",
            with_job_options({{"all", "", "read every file again"}}), run};
}

}  // namespace windrow::apps
