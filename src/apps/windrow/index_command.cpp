#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "apps/common/launch.h"
#include "apps/windrow/job_options.h"
#include "base/ascii.h"
#include "base/container.h"
#include "extract/production/production_folder.h"
#include "index/format/manifest.h"
#include "index/format/unfinished.h"
#include "model/url.h"
#include "pipeline/config/job_check.h"

namespace windrow::apps {
namespace {

/// Canonical, sorted, and without those that lie within another, so that no file is met twice.
std::vector<std::string> read_inputs(const std::vector<std::string>& paths, const std::string& index) {
    std::set<std::string, std::less<>> all;
    for (const std::string& path : paths) {
        if (is_url(to_lower(path))) {
            all.insert(canonical_place(path));
            continue;
        }
        require_bound_into_image(canonical_path(path));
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
        return !any_place_above(path, [&](std::string_view folder) { return all.contains(folder); });
    });
    return inputs;
}

/// A job without inputs would drop what a stopped job has half read.
void require_finished_index(const std::string& index) {
    index::read_manifest(index);
    const std::vector<std::string> unfinished = index::describe_unfinished(index);
    if (!unfinished.empty()) throw Error(unfinished.front());
}

ExitStatus run(const Arguments& arguments) {
    const bool has_inputs = !arguments.operands.empty() || arguments.has("job") || arguments.has("load-file");
    if (!has_inputs && !arguments.has("priority"))
        throw UsageError("usage: windrow index PATH... -o INDEX [OPTIONS]");
    const std::string output = arguments.value("output").value_or("");
    if (output.empty()) throw UsageError("-o INDEX is missing: the folder to write the index to");
    if (is_url(to_lower(output)))
        throw UsageError("an index is written to a folder; to search it in S3, copy it there afterwards");
    const std::string index = canonical_path(output);
    require_bound_into_image(index);
    if (!has_inputs) require_finished_index(index);
    pipeline::Settings settings = read_job_settings(arguments, index);
    if (const auto given = arguments.options.find("load-file"); given != arguments.options.end())
        settings.load_files.insert(settings.load_files.end(), given->second.begin(), given->second.end());
    pipeline::resolve_schema(settings, index);
    const std::vector<std::string> paths =
        has_inputs ? pipeline::resolve_inputs(settings, arguments.operands) : std::vector<std::string>();
    const std::vector<std::string> inputs = read_inputs(paths, index);
    if (const std::optional<std::string> folder = arguments.value("confine")) {
        std::vector<std::string> places = inputs;
        std::ranges::transform(settings.load_files, std::back_inserter(places), extract::volume_of);
        for (const std::string& input : places) {
            if (!is_within(input, canonical_path(*folder)))
                throw UsageError(input + " lies outside " + *folder);
        }
    }
    launch_job({.index = index, .inputs = inputs, .settings = settings, .kind = pipeline::JobKind::index});
}

}  // namespace

Command index_command() {
    return {
        "index", "[PATH...]", "Index files, folders and s3:// URLs, or resume or update an index.",
        with_job_options(
            {{"output,o", "INDEX", "the index folder; required"},
             {"custodian", "NAME", "whose files these are"},
             {"priority", "NAMES", "the custodians whose duplicates are kept, best first; needs no PATH",
              true},
             {"load-file", "FILE", "a received production's DAT, CSV or OPT file", true},
             {"known", "SET", "set aside the files in a set that `windrow known` made"},
             {"readers", "WHO", "who may read the index: owner, group or all (owner)"},
             {"natives", "", "keep a copy of each distinct file in the index"},
             {"natives-in", "PLACE", "keep them in a folder or at s3://BUCKET/PREFIX"},
             {"carve", "", "carve files from unallocated space and from data of unknown type"},
             {"slack", "", "index the slack of the files in disk images"},
             {"ssdeep", "", "give each item an ssdeep hash, for `ssdeep:`"},
             {"confine", "DIR", "refuse any path that leads outside this folder"},
             {"prune", "", "remove the files that have gone from these paths, and erase all removed text"},
             {"retry", "", "read again the files that hold anything in trouble"}}),
        run};
}

}  // namespace windrow::apps
