#include "extract/source/s3/credential_process.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>
#include <rapidjson/document.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "base/error.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "base/time.h"

namespace windrow::extract::s3 {
namespace {

[[noreturn]] void fail(const std::string& program, std::string_view what) {
    throw Error(fmt::format("the credential_process {} {}", program, what));
}

/// Quotes and backslashes work as in a shell, and nothing is expanded.
std::vector<std::string> split_command(std::string_view command) {
    std::vector<std::string> words;
    char quote = 0;
    bool is_in_word = false;
    for (size_t at = 0; at < command.size(); ++at) {
        const char c = command[at];
        const char next = at + 1 < command.size() ? command[at + 1] : '\0';
        const bool was_in_word = std::exchange(is_in_word, quote != 0 || !is_space(c));
        if (!is_in_word) continue;
        if (!was_in_word) words.emplace_back();
        if (c == '\\' && next != '\0' && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
            words.back() += command[++at];
        } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
            quote = quote == 0 ? c : '\0';
        } else {
            words.back() += c;
        }
    }
    if (quote != 0) throw Error("the credential_process has a quote that is not closed");
    return words;
}

/// Returns the status that waitpid gives.
int await_exit(pid_t process, const std::string& program) {
    constexpr double most_seconds = 60;
    int status = 0;
    for (const Stopwatch stopwatch; ::waitpid(process, &status, WNOHANG) == 0;) {
        if (stopwatch.seconds() > most_seconds || stop_requested()) {
            ::kill(-process, SIGKILL);
            ::waitpid(process, nullptr, 0);
            throw_if_stopped();
            fail(program, fmt::format("did not finish in {} s", most_seconds));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    // Slurm's warning reaches this process too.
    if (status != 0) throw_if_stopped();
    return status;
}

std::string output_of(const std::vector<std::string>& words) {
    constexpr uint64_t longest = uint64_t{1} << 20;
    const std::string& program = words[0];
    const File output = memory_file("the output of " + program);
    pid_t process = 0;
    try {
        process = spawn(words, {no_descriptor, output.descriptor(), no_descriptor}, {.is_detached = true});
    } catch (const SystemError& error) {
        fail(program, "cannot be started: " + error.cause());
    }
    if (const int status = await_exit(process, program); status != 0) {
        fail(program, WIFEXITED(status) ? fmt::format("exited with status {}; run it by hand to see why",
                                                      WEXITSTATUS(status))
                                        : fmt::format("died of signal {}", WTERMSIG(status)));
    }
    std::string text(std::min(output.size(), longest), '\0');
    text.resize(output.read_at(0, text));
    return text;
}

Credentials::Time read_expiration(const std::string& text, const std::string& program) {
    // The clock counts nanoseconds, so it cannot hold the year 9999 that stands for "never".
    constexpr std::chrono::years farthest(100);
    for (const char* form : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S%Ez"}) {
        if (std::chrono::sys_seconds time; cctz::parse(form, text, cctz::utc_time_zone(), &time)) {
            const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
            return std::clamp<std::chrono::sys_seconds>(time, now - farthest, now + farthest);
        }
    }
    fail(program, "printed an Expiration that is not a time such as 2030-01-31T12:00:00Z");
}

}  // namespace

Credentials run_credential_process(const std::string& command) {
    const std::vector<std::string> words = split_command(command);
    const std::string& program = words.at(0);
    rapidjson::Document json;
    json.Parse<rapidjson::kParseIterativeFlag>(output_of(words).c_str());
    if (json.HasParseError() || !json.IsObject()) fail(program, "did not print a JSON object");
    const auto version = json.FindMember("Version");
    if (version == json.MemberEnd() || !version->value.IsInt() || version->value.GetInt() != 1)
        fail(program, "did not print \"Version\": 1");

    const auto text_of = [&](const char* name) -> std::string {
        const auto member = json.FindMember(name);
        if (member == json.MemberEnd() || member->value.IsNull()) return {};
        if (!member->value.IsString())
            fail(program, fmt::format("printed something other than text as {}", name));
        return member->value.GetString();
    };
    Credentials credentials{.key = text_of("AccessKeyId"),
                            .secret = text_of("SecretAccessKey"),
                            .token = text_of("SessionToken"),
                            .are_from_process = true};
    if (credentials.key.empty() || credentials.secret.empty())
        fail(program, "did not print both AccessKeyId and SecretAccessKey");
    if (const std::string expiration = text_of("Expiration"); !expiration.empty())
        credentials.expiration = read_expiration(expiration, program);
    return credentials;
}

}  // namespace windrow::extract::s3
