#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "index/read/index.h"
#include "pipeline/config/job_check.h"
#include "search/syntax/query.h"

namespace windrow::apps {
namespace {

ExitStatus run(const Arguments& arguments) {
    const std::string& query = arguments.operands[1];
    const index::Index index(arguments.operands[0]);
    search::parse_query(query, index.schema());
    const std::string folder = canonical_path(index.folder());
    pipeline::Settings settings = read_job_settings(arguments, folder);
    pipeline::resolve_schema(settings, folder);
    launch_job({.index = folder, .settings = settings, .ocr_query = query, .kind = pipeline::JobKind::ocr});
}

}  // namespace

Command ocr_command() {
    return {"ocr", "INDEX QUERY", "Recognise the text of the pending items that match.", with_job_options({}),
            run};
}

}  // namespace windrow::apps
