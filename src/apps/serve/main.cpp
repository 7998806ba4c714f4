// windrow-serve: what `windrow serve` becomes, so that no other command loads an HTTP library or YAZ.

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <sstream>

#include "apps/common/serve_command.h"
#include "apps/serve/site.h"
#include "apps/serve/z3950_server.h"
#include "base/ascii.h"
#include "base/mapping_faults.h"
#include "base/output.h"
#include "base/stop.h"
#include "model/url.h"

namespace windrow::apps {
namespace {

constexpr std::string_view loopback = "127.0.0.1";

/// Canonical, or empty if the option is not given.
std::string existing_path(const Arguments& arguments, std::string_view option) {
    const std::optional<std::string> path = arguments.value(option);
    if (path && ::access(path->c_str(), R_OK) != 0) throw SystemError("read", *path);
    return path ? canonical_path(*path) : "";
}

std::optional<JobRules> read_job_rules(const Arguments& arguments, const std::string& index) {
    if (!arguments.has("sources")) {
        for (const char* option : {"sbatch", "job", "tags"}) {
            if (arguments.has(option))
                throw UsageError(fmt::format("--{} is for jobs, which need --sources", option));
        }
        return std::nullopt;
    }
    if (is_url(index))
        throw UsageError("--sources is for jobs, which cannot write to an index in object storage");
    if (arguments.has("no-token")) throw UsageError("a server that takes jobs needs a token");
    if (arguments.has("sbatch") && arguments.has("tags"))
        throw UsageError("--tags is for jobs on this machine; under Slurm, a node's tags are its features");
    JobRules rules{.index = index,
                   .sources = existing_path(arguments, "sources"),
                   .batch_script = existing_path(arguments, "sbatch"),
                   .job_file = existing_path(arguments, "job"),
                   .passwords = existing_path(arguments, "passwords")};
    if (!std::filesystem::is_directory(rules.sources)) throw UsageError("--sources takes a folder");
    if (is_within(index, rules.sources))
        throw UsageError("the index must lie outside the folder for --sources");
    // Else a job could index the first three, and whoever writes there could put commands in the others.
    for (const char* secret : {"passwords", "token-file", "review-token-file", "job", "sbatch"}) {
        if (arguments.has(secret) && is_within(canonical_path(*arguments.value(secret)), rules.sources))
            throw UsageError(
                fmt::format("the file for --{} must lie outside the folder for --sources", secret));
    }
    std::istringstream tags(arguments.value("tags").value_or(""));
    for (std::string tag; std::getline(tags, tag, ',');) rules.tags.emplace_back(trim(tag));
    return rules;
}

Access read_access(const Arguments& arguments, const std::string& index) {
    if (arguments.has("no-token") && arguments.has("token-file"))
        throw UsageError("--no-token and --token-file do not go together");
    Access access{.hosts = {"localhost", to_lower(index::host_name())}};
    if (arguments.has("host")) {
        for (const std::string& host : arguments.options.at("host")) access.hosts.push_back(to_lower(host));
    }
    if (const std::optional<std::string> path = arguments.value("token-file")) {
        access.token = keep_token_in(*path);
    } else if (!arguments.has("no-token")) {
        access.token = make_secret();
    }
    if (!arguments.has("review") && !arguments.has("review-token-file")) return access;
    if (is_url(index))
        throw UsageError("an index in object storage cannot be tagged, so it takes no --review");
    const std::optional<std::string> path = arguments.value("review-token-file");
    access.review_token = path ? keep_token_in(*path) : make_secret();
    if (access.review_token == access.token) throw UsageError("--review-token-file needs a token of its own");
    return access;
}

uint16_t read_port(const Arguments& arguments, std::string_view option) {
    const uint64_t port = arguments.number(option, 0);
    if (port > UINT16_MAX) throw UsageError("a port is at most 65535");
    return static_cast<uint16_t>(port);
}

/// `z3950_port` is 0 if there is none.
void announce(const Arguments& arguments, const std::string& address, uint16_t port, uint16_t z3950_port,
              const Access& access) {
    const std::string host = address == "0.0.0.0" || address == "::"  ? index::host_name()
                             : address.find(':') == std::string::npos ? address
                                                                      : '[' + address + ']';
    const auto link = [&](const std::string& token) {
        return fmt::format("http://{}:{}/{}{}", host, port, token.empty() ? "" : "?token=", token);
    };
    const std::string url = link(access.token);
    const bool has_reviewers = !access.review_token.empty();
    const std::string target = fmt::format("tcp:{}:{}", host, z3950_port);
    JsonWriter json;
    json.begin_object().key("url").string(url);
    if (z3950_port != 0) json.key("z3950").string(target);
    if (has_reviewers) json.key("review_url").string(link(access.review_token));
    print_line(arguments.has("json") ? json.end_object().take() : url);
    if (z3950_port != 0 && !arguments.has("json")) print_line(target);
    if (has_reviewers && !arguments.has("json")) print_line("For reviewers: " + link(access.review_token));
    finish_output();
    if (address == loopback && std::getenv("SSH_CONNECTION") != nullptr)
        print_diagnostic(fmt::format("to open it on your own computer: ssh -N -L {0}:{1}:{0} {2}", port,
                                     loopback, index::host_name()));
}

ExitStatus serve(const Arguments& arguments) {
    ::umask(S_IRWXG | S_IRWXO);
    const uint16_t port = read_port(arguments, "port");
    uint16_t z3950_port = read_port(arguments, "z3950");
    const uint64_t seconds = arguments.number("time-limit", 20);
    if (seconds == 0 || seconds > 3600) throw UsageError("--time-limit takes 1 to 3600 seconds");
    const std::string index = canonical_place(arguments.operands[0]);
    const std::optional<JobRules> rules = read_job_rules(arguments, index);
    count_mapping_faults();
    Readers readers(index, static_cast<double>(seconds));
    // An index may be still to come. For any other folder, this says what is wrong.
    if (readers.has_index() || (!rules && !path_exists(join_path(index, index::layout::marker))))
        index::Index opened(readers.storage());

    // Before there are other threads, which inherit the mask.
    sigset_t stop_signals;
    ::sigemptyset(&stop_signals);
    for (const int signal : {SIGINT, SIGTERM}) ::sigaddset(&stop_signals, signal);
    ::pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
    std::signal(SIGPIPE, SIG_IGN);

    std::optional<Jobs> jobs;
    if (rules) jobs.emplace(*rules);
    // For batch scripts.
    ::setenv("WINDROW", sibling_program("windrow").c_str(), 0);
    OverviewCount overview(readers);
    FacetWarmer warmer(readers);
    const std::string passwords = existing_path(arguments, "passwords");
    Pictures pictures(index, passwords, readers.seconds_for_a_request());
    const Site site{read_access(arguments, index),
                    readers,
                    overview,
                    warmer,
                    pictures,
                    jobs ? &*jobs : nullptr,
                    passwords,
                    arguments.value("contact").value_or("nobody@example.invalid")};

    const std::string address = arguments.value("listen").value_or(std::string(loopback));
    const HttpServer server(address, port, [&](const Request& request) { return site.answer(request); });
    std::shared_ptr<void> z3950_server;
    if (arguments.has("z3950")) {
        if constexpr (WINDROW_HAS_SRU != 0)
            z3950_server = serve_z3950(address, z3950_port, site.access, readers);
        if (!z3950_server) throw Error("this build lacks Z39.50; build with WINDROW_WITH_SRU=ON");
    }
    announce(arguments, address, server.port(), z3950_port, site.access);
    if (!is_url(index) && readers.has_index())
        readers.lend([&](const Reader& reader) { warmer.warm(reader); });
    constexpr timespec moment{.tv_nsec = 200'000'000};
    for (Stopwatch since_look; ::sigtimedwait(&stop_signals, nullptr, &moment) < 0;) {
        if (since_look.seconds() > 1) {
            readers.drop_if_outdated();
            since_look = {};
        }
        if (jobs) jobs->advance();
    }
    request_stop();
    // A second signal ends it at once, should a download keep it waiting.
    ::pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
    return exit_done;
}

}  // namespace
}  // namespace windrow::apps

int main(int argument_count, char** arguments) {
    using namespace windrow;
    using namespace windrow::apps;
    try {
        Command command = serve_command();
        command.run = serve;
        const ExitStatus status =
            run_command(command, std::vector<std::string>(arguments + 1, arguments + argument_count));
        finish_output();
        return status;
    } catch (const std::exception& error) {
        print_diagnostic(error.what());
        return exit_status_for(error);
    }
}
