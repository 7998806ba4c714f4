// The commands that add fields to an index: annotate and cluster.

#include <fmt/core.h>

#include <algorithm>

#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "base/ascii.h"
#include "index/remote/open_folder.h"
#include "model/url.h"
#include "pipeline/config/cluster_output.h"
#include "pipeline/config/column_import.h"
#include "pipeline/config/job_check.h"
#include "search/mining/profile.h"

namespace windrow::apps {
namespace {

std::vector<Option> with_mining_options(std::vector<Option> own, bool takes_job) {
    std::vector<Option> options = with_job_options(std::move(own));
    std::erase_if(options, [&](const Option& each) {
        return is_one_of_ignoring_case(each.name, {"passwords", "tags", "steer", "strict"}) ||
               (each.name == "job" && !takes_job);
    });
    return options;
}

index::Index open_to_change(const std::string& given) {
    if (is_url(to_lower(given)))
        throw UsageError("an index in S3 cannot be changed; run this on the index in its folder");
    index::require_index(given);
    return index::Index(canonical_path(given));
}

/// Of a job file, only the annotator and its fields count.
pipeline::JobRequest make_request(const Arguments& arguments, const index::Index& index,
                                  pipeline::JobKind kind) {
    pipeline::Settings settings = read_job_settings(arguments, index.folder());
    pipeline::annotate_afterwards(settings, index.schema());
    settings.schema() = index.schema();
    settings.prune = false;
    settings.steering.clear();
    if (kind != pipeline::JobKind::import && !index.schema().text)
        throw Error(index.folder() + " stores no text, as its job set index.text = false");
    return {.index = index.folder(), .settings = settings, .kind = kind};
}

ExitStatus annotate(const Arguments& arguments) {
    const index::Index index = open_to_change(arguments.operands[0]);
    const std::optional<std::string> table = arguments.value("import");
    pipeline::JobRequest request =
        make_request(arguments, index, table ? pipeline::JobKind::import : pipeline::JobKind::annotate);
    const bool has_annotator = !request.settings.annotation.fields.empty();
    if (table && has_annotator) throw UsageError("give --import or an annotator, not both");
    if (arguments.has("job") && !has_annotator)
        throw UsageError(*arguments.value("job") + " has no field that an annotator gives");
    if (table) {
        pipeline::read_imported_columns(index, *table);
        request.imported_table = canonical_path(*table);
    } else if (!has_annotator && !search::has_language_library()) {
        throw Error("languages and reading levels need the library libcld2, which is not installed");
    }
    launch_job(std::move(request));
}

ExitStatus cluster(const Arguments& arguments) {
    constexpr uint64_t most_clusters = 2000;
    constexpr uint64_t most_dimensions = 500;
    if (!arguments.has("clusters")) {
        pipeline::print_clusters(
            search::read_clusters(index::Index(index::open_folder(arguments.operands[0]))),
            arguments.has("json"));
        return exit_done;
    }
    const index::Index index = open_to_change(arguments.operands[0]);
    pipeline::JobRequest request = make_request(arguments, index, pipeline::JobKind::cluster);
    request.settings.annotation = {};
    request.clusters = arguments.number("clusters", 0);
    request.dimensions = arguments.number("dimensions", 100);
    if (request.clusters == 0 || request.clusters > most_clusters)
        throw UsageError(fmt::format("--clusters takes 1 to {}", most_clusters));
    if (request.dimensions < 2 || request.dimensions > most_dimensions)
        throw UsageError(fmt::format("--dimensions takes 2 to {}", most_dimensions));
    if (request.clusters > index.live_items())
        throw UsageError(fmt::format("--clusters cannot be more than the index's items, which are {}",
                                     index.live_items()));
    if (index.schema().find_field(search::cluster_field))
        throw UsageError("this index's job has a field of its own called cluster");
    launch_job(std::move(request));
}

}  // namespace

Command annotate_command() {
    return {"annotate", "INDEX", "Add each item's language and reading level, and an annotator's fields.",
            with_mining_options(
                {{"import", "FILE", "instead add the columns of a table that has a column of ids"},
                 {"retry", "", "annotate all items again, as after a change of the annotator's model"}},
                true),
            annotate};
}

Command cluster_command() {
    return {"cluster", "INDEX", "Group the items by topic, or list the groups.",
            with_mining_options({{"clusters", "K", "make so many clusters"},
                                 {"dimensions", "N", "the size of the latent space (100)"}},
                                false),
            cluster};
}

}  // namespace windrow::apps
