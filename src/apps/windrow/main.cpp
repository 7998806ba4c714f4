// windrow: the command that users run. It loads no MPI, HDF5 or format library, so a search starts at once.

#include <fmt/core.h>
#include <sys/resource.h>
#include <xapian.h>

#include <algorithm>

#include "apps/common/command.h"
#include "apps/common/launch.h"
#include "apps/common/serve_command.h"
#include "apps/windrow/tag_commands.h"
#include "apps/windrow/version.h"
#include "base/mapping_faults.h"
#include "base/output.h"

namespace windrow::apps {
namespace {

ExitStatus run(std::span<const std::string> words) {
    // clang-format off
    const std::vector<Command> commands = {
        index_command(),
        status_command(),
        cancel_command(),
        ocr_command(),
        known_command(),
        search_command(),
        email_command(),
        items_command(),
        show_command(),
        report_command(),
        tag_command(),
        predict_command(),
        export_command(),
        terms_command(),
        concordance_command(),
        annotate_command(),
        cluster_command(),
        serve_command(),
        verify_command(),
        reindex_command(),
        migrate_command(),
        move_command(),
    };
    // clang-format on
    if (words.empty()) throw UsageError("a command is missing; see `windrow --help`");
    if (words[0] == "--version") {
        print_version();
        return exit_done;
    }
    if (words[0] == "help" && words.size() > 1) return run(std::vector<std::string>{words[1], "--help"});
    if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        print("Windrow indexes collections of mixed files under MPI, and searches them.\n\n");
        for (const Command& command : commands) {
            print(fmt::format("  windrow {:<12}{:<18}{}\n", command.name, command.operands, command.summary));
        }
        print("\n`windrow COMMAND --help` lists a command's options.\n");
        return exit_done;
    }
    const auto command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end())
        throw UsageError(fmt::format("there is no command `{}`; see `windrow --help`", words[0]));
    return run_command(*command, words.subspan(1));
}

/// Xapian holds three descriptors for each segment, and a merge one for each run.
void allow_many_files() {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65536));
    ::setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace
}  // namespace windrow::apps

int main(int argument_count, char** arguments) {
    using namespace windrow;
    using namespace windrow::apps;
    try {
        allow_many_files();
        exit_on_mapping_faults();
        const ExitStatus status = run(std::vector<std::string>(arguments + 1, arguments + argument_count));
        finish_output();
        return status;
    } catch (const Xapian::Error& error) {
        print_diagnostic("cannot read the full-text index: " + error.get_description());
        return exit_failed;
    } catch (const std::exception& error) {
        let_first_rank_speak();
        print_diagnostic(error.what());
        return exit_status_for(error);
    }
}
