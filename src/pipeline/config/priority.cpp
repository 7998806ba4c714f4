#include "pipeline/config/priority.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "index/read/index.h"
#include "pipeline/config/setting.h"
#include "search/custodians.h"

namespace windrow::pipeline {

void resolve_priority(Settings& settings, const std::string& index) {
    std::vector<std::string>& names = settings.schema().cull.priority;
    if (names.empty()) return;
    std::vector<std::string> known;
    if (path_exists(join_path(index, index::layout::manifest)))
        known = search::list_custodians(index::Index(index));
    const auto is_known = [&](const std::string& name) {
        return search::find_custodian(known, name) != known.end();
    };
    const auto add = [&](const std::string& name) {
        if (!name.empty() && !is_known(name)) known.push_back(name);
    };
    add(settings.custodian);
    for (const JobInput& input : settings.inputs) add(input.custodian);

    if (names.size() == 1 && !is_known(names[0])) {
        std::vector<std::string> parts = Given{.texts = names}.list();
        if (std::ranges::any_of(parts, is_known)) names = std::move(parts);
    }
    for (const std::string& name : names) {
        if (!is_known(name))
            print_diagnostic("duplicates.priority: " + search::describe_unknown_custodian(name, known));
    }
}

}  // namespace windrow::pipeline
