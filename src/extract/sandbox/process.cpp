#include "extract/sandbox/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/serial.h"
#include "base/simd.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "base/time.h"
#include "extract/sandbox/events.h"
#include "model/fault_note.h"
#include "model/parser_folder.h"

namespace windrow::extract {
namespace {

using Answer = Channel::Turn::Result;

constexpr int patience_in_milliseconds = 500;

/// Nothing of MPI's, and nothing that could change a result.
std::vector<std::string> parser_environment(const StorageWatch& storage) {
    std::vector<std::string> kept = storage.environment();
    // Tesseract would start a thread for each core, and reads this before main.
    kept.emplace_back("OMP_THREAD_LIMIT=1");
    for (char** variable = environ; *variable != nullptr; ++variable) {
        for (const char* name : {"PATH=", "LD_LIBRARY_PATH=", "TESSDATA_PREFIX=", "TMPDIR="}) {
            if (std::string_view(*variable).starts_with(name)) kept.emplace_back(*variable);
        }
    }
    return kept;
}

ParseResult explain_death(int status) {
    if (!WIFSIGNALED(status)) {
        return {{Status::crashed, fmt::format("the parser exited with status {}", WEXITSTATUS(status))}};
    }
    const int signal = WTERMSIG(status);
    if (signal == SIGBUS) return {{Status::unreadable, std::string(mapped_file_failure)}, true};
    return {{Status::crashed, fmt::format("the parser died of signal {} ({})", signal, ::strsignal(signal))},
            signal == SIGKILL};
}

/// Gives a variable a value when it goes.
template <class T>
class Restorer {
  public:
    Restorer(T& variable, T value) : variable_(variable), value_(value) {}
    Restorer(const Restorer&) = delete;
    Restorer& operator=(const Restorer&) = delete;
    ~Restorer() { variable_ = value_; }

  private:
    T& variable_;
    T value_;
};

}  // namespace

void ParserProcess::start() {
    const std::string program = sibling_program("windrow-parser");
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw SystemError("start", program);
    File ours(ends[0], "a parser's socket");
    {
        const File theirs(ends[1], ours.path());
        const File memory(::memfd_create("windrow-parser", MFD_CLOEXEC), "a parser's shared memory");
        if (!memory.is_open() || ::ftruncate(memory.descriptor(), sizeof(SharedMemory)) != 0) {
            throw SystemError("create", memory.path());
        }
        channel_.emplace(std::move(ours), memory);
        const std::string settings = pack(settings_);
        if (settings.size() > sizeof(SharedMemory::content))
            throw Error("the settings are too large for a parser");
        copy_bytes(settings, channel_->shared().content);
        // A library's warnings may quote a document, which must not reach a terminal or a log.
        std::vector<int> descriptors(parser_memory + 1, no_descriptor);
        descriptors[parser_socket] = theirs.descriptor();
        descriptors[parser_memory] = memory.descriptor();
        process_ = spawn({program, std::to_string(limits_.memory)}, descriptors,
                         {pointers_to(parser_environment(storage_)).data()});
        storage_.watch(process_);
    }
    // A parser that cannot start would otherwise look like a collection full of bad files.
    if (channel_->take_turn()) return channel_->set_patience(patience_in_milliseconds);
    const ParseResult death = explain_death(stop());
    throw_if_stopped();
    throw Error(fmt::format("cannot start {}: {}", program, death.outcome.reason));
}

int ParserProcess::stop() {
    int status = 0;
    if (process_ != 0) {
        // A process that is already dying keeps its own status.
        ::kill(process_, SIGKILL);
        ::waitpid(process_, &status, 0);
        try {
            storage_.forget_parser();
            if (!settings_.scratch.empty()) remove_tree(parser_folder(settings_.scratch, process_));
        } catch (const SystemError&) {
            // The folder then goes with the rest of scratch.
        }
    }
    process_ = 0;
    channel_.reset();
    return status;
}

ParseResult ParserProcess::parse(const Input& input, ParserSink& sink, OcrMode ocr) {
    if (double unused = 0; has_parsed(input)) {
        // Its children may be records too, and have batches of their own.
        ParsedRecords siblings = std::exchange(ahead_, {});
        const ParseResult result = deliver(siblings.take_events(), sink, unused).value();
        ahead_ = std::move(siblings);
        return result;
    }
    // So many would not fit in the request, and seeking to each would gain little.
    constexpr size_t most_chosen = 20'000;
    const bool is_too_many = input.chosen.size() > most_chosen;
    const std::span<const uint64_t> chosen = input.chosen.first(is_too_many ? 0 : input.chosen.size());
    return ask({std::string(input.type),
                input.content.size(),
                false,
                std::string(input.name),
                std::string(input.charset),
                is_too_many ? Scope::whole : input.scope,
                input.slice,
                {chosen.begin(), chosen.end()},
                std::string(input.identity),
                std::string(input.source),
                input.is_in_message,
                input.scanned,
                input.deleted | needed_for(input.chosen),
                ocr},
               input.content, sink);
}

std::string ParserProcess::refine_type(const Content& content, const std::string& type) {
    TypeSink sink;
    const Outcome outcome = ask({type, content.size(), true}, content, sink).outcome;
    if (outcome.status == Status::unreadable) throw Trouble(outcome.status, outcome.reason);
    return sink.type.empty() ? type : sink.type;
}

void ParserProcess::parse_ahead(RecordBatch batch) {
    constexpr double deadline = 1;
    constexpr size_t most_event_bytes = size_t{2} << 20;
    ParseRequest request{.records = std::move(batch).take()};
    post(request, {});
    ahead_ = ParsedRecords(std::move(request.records));
    try {
        bool is_alive = true;
        for (double waited = 0;
             is_alive && !ahead_.is_complete() && ahead_.event_bytes() < most_event_bytes;) {
            is_alive = take_turns(nullptr, waited, deadline) == Answer::taken;
            is_alive &= ahead_.add_events(take_events());
        }
        if (!is_alive || !ahead_.is_complete()) stop();
    } catch (...) {
        stop();
        throw;
    }
}

void ParserProcess::add_coming_children(RecordBatch& batch) const {
    batch.add_children(coming_);
}

void ParserProcess::post(const ParseRequest& request, std::string_view content) {
    if (!channel_) start();
    SharedMemory& shared = channel_->shared();
    const std::string packed = pack(request);
    if (packed.size() > sizeof shared.messages || content.size() > sizeof shared.content) {
        throw Error("a request is too large for the parser's shared memory");
    }
    copy_bytes(packed, shared.messages);
    copy_bytes(content, shared.content);
    shared.used = 0;
    shared.streamed = 0;
}

ParseResult ParserProcess::ask(const ParseRequest& request, const Content& content, ParserSink& sink) {
    post(request, content.bytes());
    // What cannot be cut goes wholly to the first slice.
    const bool is_small_share = request.scope == Scope::slice && request.slice.begin > 0;
    const uint64_t size = is_small_share ? request.slice.end - request.slice.begin : content.size();
    is_busy_ = true;
    const Restorer on_return(is_busy_, false);
    try {
        // A parser keeps a container's directory from one slice to the next, unless it meets another item.
        return converse(content.file(), static_cast<double>(limits_.seconds) + seconds_for(size),
                        request.scope == Scope::whole, sink);
    } catch (...) {
        stop();
        throw;
    }
}

double ParserProcess::seconds_for(uint64_t bytes) const {
    return static_cast<double>(limits_.seconds_per_mib) * static_cast<double>(bytes) / (1 << 20);
}

Answer ParserProcess::take_turns(const File* file, double& waited, double deadline) {
    Answer answer = channel_->pass_turn(file) ? Answer::not_yet : Answer::other_end_gone;
    while (answer == Answer::not_yet && waited < deadline) {
        throw_if_stopped();
        const Stopwatch stopwatch;
        answer = channel_->take_turn().result;
        if (answer == Answer::not_yet && storage_.is_waiting()) continue;
        // Any more than that, and it was the whole job that stood still.
        waited += std::min(stopwatch.seconds(), patience_in_milliseconds / 1000.0);
    }
    if (answer != Answer::taken) {
        // It must not add events while they are read.
        ::kill(process_, SIGKILL);
        siginfo_t ignored{};
        ::waitid(P_PID, process_, &ignored, WEXITED | WNOWAIT);
    }
    return answer;
}

std::string_view ParserProcess::take_events() {
    SharedMemory& shared = channel_->shared();
    return {shared.messages, std::min<uint64_t>(shared.used.exchange(0), sizeof shared.messages)};
}

ParseResult ParserProcess::converse(const File* file, double deadline, bool may_free, ParserSink& sink) {
    for (double waited = 0;; file = nullptr) {
        const Answer answer = take_turns(file, waited, deadline);
        const bool is_alive = answer == Answer::taken;
        const std::string_view events = take_events();
        if (is_alive && may_free && is_last_turn_with_children(events)) {
            is_busy_ = false;
            const ParseResult result = deliver(std::string(events), sink, deadline).value();
            if (result.outcome.status == Status::crashed) stop();
            return result;
        }
        std::optional<ParseResult> result = deliver(events, sink, deadline);
        if (result && is_alive && result->outcome.status != Status::crashed) return *result;
        if (!result && is_alive) continue;
        const int status = stop();
        if (const std::optional<Outcome> fault = storage_.fault()) return {*fault};
        if (!result && answer == Answer::other_end_gone) result = explain_death(status);
        if (!result) result = {{Status::limit, fmt::format("the parser did not finish in {:.0f} s", waited)}};
        result->was_cut_off =
            result->outcome.status == Status::crashed || result->outcome.status == Status::limit;
        return *result;
    }
}

std::optional<ParseResult> ParserProcess::deliver(std::string_view bytes, ParserSink& sink,
                                                  double& seconds_allowed) {
    const Restorer on_return(coming_, coming_);
    seconds_allowed += seconds_for(bytes.size());
    return deliver_events(coming_ = bytes, settings_.schema, sink, seconds_allowed);
}

}  // namespace windrow::extract
