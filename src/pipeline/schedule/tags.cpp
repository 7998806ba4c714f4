#include "pipeline/schedule/tags.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/spawn.h"
#include "index/format/job_status.h"

namespace windrow::pipeline {
namespace {

constexpr const char* slurm_node_variable = "SLURMD_NODENAME";

struct Member {
    std::string node;
    std::vector<std::string> tags;

    auto members() { return std::tie(node, tags); }
};

/// Pairs of a node and its features. Slurm puts them in no variable, and one question for all nodes spares
/// the controller.
std::string list_features() {
    // The batch scripts ask on behalf of an image, which has no sinfo.
    if (const char* listed = std::getenv("WINDROW_NODE_FEATURES")) return listed;
    const File answer = memory_file("the output of sinfo");
    try {
        const pid_t process = spawn({"sinfo", "-a", "-h", "-N", "-o", "%N %f"},
                                    {no_descriptor, answer.descriptor(), STDERR_FILENO});
        TEMP_FAILURE_RETRY(::waitpid(process, nullptr, 0));
    } catch (const SystemError& error) {
        // The tags of --tags may be all that the job needs.
        print_diagnostic(error.what());
    }
    std::string text(answer.size(), '\0');
    text.resize(answer.read_at(0, text));
    return text;
}

std::map<std::string, std::set<std::string>> ask_slurm_for_features() {
    std::map<std::string, std::set<std::string>> features;
    std::istringstream lines(list_features());
    for (std::string node, list; lines >> node >> list;) {
        std::istringstream names(list == "(null)" ? "" : list);
        for (std::string name; std::getline(names, name, ',');) features[node].insert(name);
    }
    return features;
}

}  // namespace

std::string node_name() {
    const char* name = std::getenv(slurm_node_variable);
    return name == nullptr ? index::host_name() : name;
}

std::vector<Tags> gather_tags(Cluster& cluster, const Settings& settings) {
    const std::vector<Member> members = cluster.gather(std::vector{Member{node_name(), settings.tags}});
    std::map<std::string, std::set<std::string>> features;
    if (cluster.is_first() && !settings.steering.empty() && std::getenv(slurm_node_variable) != nullptr)
        features = ask_slurm_for_features();
    std::vector<Tags> tags_of_ranks;
    for (const Member& member : members) {
        std::set<std::string> tags = features[member.node];
        tags.insert(member.tags.begin(), member.tags.end());
        tags_of_ranks.emplace_back(tags.begin(), tags.end());
    }
    return cluster.broadcast(tags_of_ranks);
}

extract::Steering plan_steering(const Settings& settings, const std::vector<Tags>& tags_of_ranks, int rank) {
    const std::set<Tags> distinct(tags_of_ranks.begin(), tags_of_ranks.end());
    extract::Steering steering{settings.steering, tags_of_ranks[rank], {distinct.begin(), distinct.end()}};
    for (const extract::SteeringRule& rule : steering.rules) {
        if (steering.is_anywhere({rule.tag})) continue;
        throw UsageError(
            fmt::format("{} is steered to the tag `{}`, which no rank has; a rank's tags are its "
                        "node's Slurm features and those of --tags",
                        rule.what, rule.tag));
    }
    if (!steering.rules.empty() && !settings.schema().text)
        throw UsageError(
            "steering passes documents through scratch, which a job that stores no text must not do");
    return steering;
}

}  // namespace windrow::pipeline
