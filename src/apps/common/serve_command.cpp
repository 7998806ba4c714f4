#include "apps/common/serve_command.h"

#include <fmt/core.h>

#include "apps/common/launch.h"
#include "base/parts.h"

namespace windrow::apps {
namespace {

ExitStatus run(const Arguments& arguments) {
    require_part("server", "`windrow serve`");
    std::vector<std::string> words = {part_path("server")};
    for (const auto& [option, values] : arguments.options) {
        if (values.empty()) words.push_back("--" + option);
        for (const std::string& value : values) words.push_back(fmt::format("--{}={}", option, value));
    }
    words.insert(words.end(), {"--", arguments.operands[0]});
    become(words);
}

}  // namespace

Command serve_command() {
    return {"serve",
            "INDEX",
            "Serve pages to search and read, a REST API, and the protocols of libraries.",
            {{"port", "N", "the port to listen on (any free one)"},
             {"listen", "ADDRESS", "the IP address to listen on (127.0.0.1)"},
             {"host", "NAME", "a further name by which clients reach this machine", true},
             {"token-file", "FILE", "keep the token in this file, so that it outlasts a restart"},
             {"no-token", "", "let anybody read the index who can reach the port"},
             {"review", "", "also print a link for reviewers, whose token may tag and save searches"},
             {"review-token-file", "FILE", "as --review, and keep that token in this file"},
             {"z3950", "PORT", "also answer Z39.50, on this port (0 for any free one)"},
             {"contact", "ADDRESS", "the email address that OAI-PMH gives harvesters"},
             {"time-limit", "SECONDS", "the longest that a query may run (20)"},
             passwords_option,
             {"sources", "DIR", "take index and OCR jobs, which may read only within this folder"},
             {"job", "FILE", "a TOML file of settings for those jobs"},
             {"sbatch", "SCRIPT", "submit them to Slurm with this script, such as slurm/index.sbatch"},
             {"tags", "LIST", "this machine's tags, for jobs that run on it"},
             json_option},
            run};
}

}  // namespace windrow::apps
