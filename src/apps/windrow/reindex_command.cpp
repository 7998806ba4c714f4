#include "analysis/words/terms.h"
#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "base/serial.h"
#include "index/read/presence.h"
#include "pipeline/config/settings_reader.h"

namespace windrow::apps {
namespace {

/// What decided which text was stored. Words and exact values are stored alike.
std::string rules_of_extraction(Schema schema) {
    for (JobField& field : schema.fields) {
        if (field.type == "exact") field.type = "words";
    }
    return pack(schema.text) + pack(schema.records) + pack(schema.fields);
}

ExitStatus run(const Arguments& arguments) {
    const Schema stored = index::read_whole_manifest(arguments.operands[0]).schema;
    const std::string index = canonical_path(arguments.operands[0]);
    if (!stored.text) throw Error(index + " stores no text, so only its sources can rebuild it");
    pipeline::Settings settings = pipeline::default_settings();
    settings.schema() = stored;
    settings.schema().analysis = newest_analysis;
    settings = read_job_settings(arguments, index, std::move(settings));
    analysis::fold_stop_words(settings.schema());
    if (rules_of_extraction(settings.schema()) != rules_of_extraction(stored)) {
        throw UsageError(
            "index.text, [records] and [fields] decide what is taken from the sources, which reindex does "
            "not read; "
            "to change them, index into a new folder");
    }
    // A job file may ask for these, but here is nothing to copy, to steer or to resume.
    settings.natives = {.store = {}, .purges_store = arguments.has("purge-store")};
    settings.commit_seconds = UINT32_MAX;
    settings.steering.clear();
    launch_job({.index = index, .settings = settings, .kind = pipeline::JobKind::reindex});
}

}  // namespace

Command reindex_command() {
    std::vector<Option> options = with_job_options(
        {{"purge-store", "",
          "also delete removed items' natives from a store outside the index, which no copy may share"}});
    std::erase_if(options, [](const Option& each) {
        return each.name == "passwords" || each.name == "tags" || each.name == "steer";
    });
    return {"reindex", "INDEX", "Rebuild an index from its stored text, and purge what was removed.", options,
            run};
}

}  // namespace windrow::apps
