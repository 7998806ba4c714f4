#include "extract/annotator/annotator.h"

#include <fmt/core.h>
#include <poll.h>
#include <rapidjson/document.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"
#include "base/json.h"
#include "base/parsing.h"
#include "base/spawn.h"
#include "base/utf8.h"
#include "model/status.h"

namespace windrow::extract {
namespace {

using Json = rapidjson::Value;

std::optional<size_t> offset_in(const Json& value) {
    return value.IsString() ? exact_number<size_t>(value.GetString()) : std::nullopt;
}

/// Turns the values of an answer into annotations. Numbers come as strings.
class AnswerReader {
  public:
    explicit AnswerReader(std::string_view text) : text_(text) {}

    /// False for a span that does not lie in the text.
    bool read(const Json& value, std::vector<Annotation>& found) {
        if (value.IsString()) found.push_back({value.GetString()});
        if (value.IsBool()) found.push_back({value.GetBool() ? "true" : "false"});
        if (value.IsObject() && value.HasMember("start") && value.HasMember("end"))
            return read_span(value["start"], value["end"], found);
        if (!value.IsArray()) return true;
        return std::all_of(value.Begin(), value.End(), [&](const Json& each) {
            return each.IsArray() ? each.Size() >= 2 && read_span(each[0], each[1], found)
                                  : read(each, found);
        });
    }

  private:
    bool read_span(const Json& start, const Json& end, std::vector<Annotation>& found) {
        if (starts_.empty()) {
            for (size_t at = 0; at < text_.size(); next_character(text_, at)) starts_.push_back(at);
            starts_.push_back(text_.size());
        }
        const std::optional<size_t> first = offset_in(start);
        const std::optional<size_t> last = offset_in(end);
        if (!first || !last || *first > *last || *last >= starts_.size()) return false;
        found.push_back({std::string(text_.substr(starts_[*first], starts_[*last] - starts_[*first])),
                         starts_[*first], starts_[*last]});
        return true;
    }

    std::string_view text_;
    /// Of each character, once a span has come.
    std::vector<size_t> starts_;
};

}  // namespace

Annotator::Annotator(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                     std::function<void()> while_waiting)
    : while_waiting_(std::move(while_waiting)), errors_(memory_file("the messages of " + command.at(0))) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw SystemError("start", command[0]);
    socket_ = File(ends[0], command[0]);
    const File theirs(ends[1], command[0]);
    const std::string path = find_program(command[0]);
    if (path.empty()) throw Trouble(Status::unsupported, fmt::format("there is no program `{}`", command[0]));
    std::vector<std::string> all = variables;
    for (const std::string& usual : resolve_variables(
             {"PATH", "LD_LIBRARY_PATH", "TMPDIR", "LC_ALL=C.UTF-8", "TZ=UTC", "OMP_THREAD_LIMIT=1"})) {
        const std::string_view name = std::string_view(usual).substr(0, usual.find('=') + 1);
        if (std::ranges::none_of(variables, [&](const std::string& each) { return each.starts_with(name); }))
            all.push_back(usual);
    }
    const std::vector<char*> environment = pointers_to(all);
    Pipe lifeline;
    process_ =
        spawn(command,
              {theirs.descriptor(), theirs.descriptor(), errors_.descriptor(), lifeline.reader.descriptor()},
              {.environment = environment.data(),
               .is_detached = true,
               .dies_with_parent = true,
               .path = path.c_str(),
               .has_lifeline = true});
    lifeline_ = std::move(lifeline.writer);
}

Annotator::~Annotator() {
    if (process_ == 0) return;
    ::kill(process_, SIGKILL);
    ::kill(-process_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(process_, nullptr, 0));
}

void Annotator::fail(std::string problem) {
    constexpr uint64_t most_shown = 400;
    std::string end(std::min(errors_.size(), most_shown), '\0');
    end.resize(errors_.read_at(errors_.size() - end.size(), end));
    const std::string_view words = trim(end);
    if (!words.empty())
        problem += "; it said: " + printable_line(escape_stray_bytes(words.substr(words.rfind('\n') + 1)));
    throw Trouble(Status::crashed, problem);
}

std::string Annotator::exchange(std::string_view request, size_t lines) {
    constexpr int milliseconds = 200;
    std::string answer;
    std::array<char, size_t{64} << 10> buffer;
    for (size_t lines_read = 0; lines_read < lines || !answer.ends_with('\n');) {
        while_waiting_();
        pollfd ready{socket_.descriptor(), static_cast<short>(request.empty() ? POLLIN : POLLIN | POLLOUT),
                     0};
        if (::poll(&ready, 1, milliseconds) <= 0) continue;
        if (ready.revents == POLLOUT) {
            const ssize_t sent =
                ::send(ready.fd, request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            request.remove_prefix(std::max<ssize_t>(sent, 0));
            continue;
        }
        const ssize_t size = TEMP_FAILURE_RETRY(::recv(ready.fd, buffer.data(), buffer.size(), 0));
        if (size > 0) {
            answer.append(buffer.data(), size);
            lines_read += std::count(buffer.data(), buffer.data() + size, '\n');
            continue;
        }
        int status = 0;
        while (::waitpid(process_, &status, WNOHANG) == 0) {
            while_waiting_();
            ::usleep(1000);
        }
        process_ = 0;
        fail(WIFSIGNALED(status) ? fmt::format("it died of signal {}", WTERMSIG(status))
                                 : fmt::format("it ended with exit status {}", WEXITSTATUS(status)));
    }
    return answer;
}

std::vector<Annotations> Annotator::ask_all(const std::vector<std::string_view>& texts) {
    // A program that logs much must not fill the memory.
    if (constexpr uint64_t most_kept = uint64_t{1} << 20;
        errors_.size() > most_kept && ::ftruncate(errors_.descriptor(), 0) == 0)
        ::lseek(errors_.descriptor(), 0, SEEK_SET);
    std::string requests;
    JsonWriter json;
    for (const std::string_view& text : texts) {
        json.begin_object().key("text").string(text);
        if (&text != &texts.back()) json.key("more").boolean(true);
        (requests += json.end_object().take()) += '\n';
    }
    std::istringstream lines(exchange(requests, texts.size()));
    std::vector<Annotations> answers;
    for (std::string line; answers.size() < texts.size() && std::getline(lines, line);)
        answers.push_back(read_answer(line, texts[answers.size()]));
    if (lines.peek() != EOF) fail("it wrote more lines than it was asked for");
    return answers;
}

Annotations Annotator::read_answer(const std::string& line, std::string_view text) {
    rapidjson::Document answer;
    answer.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag>(line.c_str());
    if (answer.HasParseError() || !answer.IsObject()) fail("its answer is not one JSON object on a line");
    Annotations found;
    AnswerReader reader(text);
    for (const auto& member : answer.GetObject()) {
        if (!reader.read(member.value, found[member.name.GetString()]))
            fail(fmt::format("a span of `{}` is not a start and an end within the text",
                             printable_line(member.name.GetString())));
    }
    return found;
}

std::vector<std::string> resolve_variables(const std::vector<std::string>& entries) {
    std::vector<std::string> variables;
    for (const std::string& entry : entries) {
        if (entry.find('=') != std::string::npos) {
            variables.push_back(entry);
        } else if (const char* value = std::getenv(entry.c_str())) {
            variables.push_back(entry + '=' + value);
        }
    }
    return variables;
}

size_t longest_request(const std::vector<JobField>& fields) {
    constexpr size_t longest_whole = size_t{64} << 20;
    const auto is_single = [](const JobField& field) {
        return !field.annotator.empty() && !field.repeats && field.type != "span";
    };
    return std::ranges::any_of(fields, is_single) ? longest_whole : longest_piece;
}

size_t size_of_request(std::string_view text, size_t longest) {
    if (text.size() <= longest) return text.size();
    const std::string_view most = text.substr(0, character_start(text, longest));
    for (const std::string_view end : {"\n\n", "\n", " "}) {
        if (const size_t at = most.rfind(end); at != std::string_view::npos && at >= most.size() / 2)
            return at + end.size();
    }
    return most.size();
}

}  // namespace windrow::extract
