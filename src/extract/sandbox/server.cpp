#include "extract/sandbox/server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/quantity.h"
#include "base/retry.h"
#include "base/serial.h"
#include "base/utf8.h"
#include "extract/sandbox/channel.h"
#include "model/fault_note.h"
#include "model/parse_settings.h"

namespace windrow::extract {
namespace {

/// Names, labels and reasons are cut here, far above any real one, so that an event always fits.
std::string_view clipped(std::string_view text) {
    constexpr size_t longest = size_t{16} << 10;
    return text.substr(0, character_start(text, longest));
}

/// Passes through the formats, which catch only standard exceptions.
struct OcrIsElsewhere {};

class EventWriter : public Sink {
  public:
    EventWriter(const Channel& channel, const ParseRequest& request) : channel_(channel), request_(request) {}

    void type(std::string_view name) { write(Event::type, clipped(name)); }
    void begin_value(Field field) override { write(Event::value, bytes_of(field)); }
    void text(std::string_view utf8) override { write_in_pieces(Event::text, utf8); }

    void begin_child(const Child& child) override {
        Child safe = child;
        for (std::string* text : {&safe.name, &safe.charset, &safe.declared_type})
            text->resize(clipped(*text).size());
        write(Event::child, pack(safe));
    }

    void child_bytes(std::string_view bytes) override {
        if (request_.scope != Scope::outline) write_in_pieces(Event::child_bytes, bytes);
    }

    void end_child(const Outcome& outcome) override { write_outcome(Event::child_end, outcome); }

    void declare_children(uint64_t count) override { write(Event::declared_children, pack(count)); }

    void allow_seconds(uint64_t seconds) override {
        write(Event::more_time, pack(seconds));
        hand_over();
    }

    void offer_pages(uint64_t page, uint64_t pages) override {
        write(Event::offered_pages, pack(page) + pack(pages));
        hand_over();
    }

    void expect_ocr(uint64_t page, uint64_t pages) override {
        if (request_.ocr == OcrMode::elsewhere) throw OcrIsElsewhere();
        write(Event::ocr_page, pack(page) + pack(pages));
    }

    void note_scanned(uint64_t offset) override {
        write(Event::scanned, pack(offset));
        hand_over();
    }

    void write_outcome(Event event, const Outcome& outcome) {
        write(event, pack(outcome.status) + pack(clipped(outcome.reason)));
    }

  private:
    void hand_over() {
        if (!channel_.pass_turn() || !channel_.take_turn()) ::_exit(0);
        used_ = 0;
    }

    void write_in_pieces(Event event, std::string_view bytes) {
        constexpr size_t piece_size = SharedMemory::message_capacity / 4 - 16;
        for (size_t at = 0; at < bytes.size(); at += piece_size) write(event, bytes.substr(at, piece_size));
    }

    void write(Event event, std::string_view payload) {
        SharedMemory& shared = channel_.shared();
        if (used_ + 1 + max_varint_size + payload.size() > sizeof shared.messages) hand_over();
        char* out = &shared.messages[used_];
        *out++ = static_cast<char>(event);
        used_ =
            std::copy(payload.begin(), payload.end(), write_varint(out, payload.size())) - shared.messages;
        shared.used.store(used_, std::memory_order_release);
    }

    const Channel& channel_;
    const ParseRequest& request_;
    size_t used_ = 0;
};

void confine_process(rlim_t memory) {
    become_expendable();
    // A signal to the whole job is for the rank, which stops in good order.
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGHUP}) std::signal(signal, SIG_IGN);
    const rlimit data{memory, memory};
    ::setrlimit(RLIMIT_DATA, &data);
}

Outcome run_format(const ParseRequest& request, const Content& content, const ParseSettings& settings,
                   const Formats& formats, EventWriter& events, uint64_t memory) {
    try {
        // Refining may read a whole directory, and these scopes come with the final type.
        const bool is_final = request.scope != Scope::whole;
        const std::string type = is_final ? request.type : formats.refine_type(content, request.type);
        events.type(type);
        if (request.only_refines) return {};
        formats.read({content, type, request.name, request.charset, request.scope, request.slice,
                      request.chosen, request.identity, &settings, request.source, request.is_in_message,
                      request.scanned, request.deleted},
                     events);
        return {};
    } catch (const OcrIsElsewhere&) {
        events.write_outcome(Event::needs_ocr, {});
        return {};
    } catch (const Trouble& trouble) {
        return trouble.outcome();
    } catch (const DamageError&) {
        return {Status::corrupt, "it ends inside one of its own records"};
    } catch (const SystemError& error) {
        // A failed read of a source has ended the parser already, so these are failures of scratch.
        if (is_storage_failure(error.code()) || error.code() == ENOSPC || error.code() == EDQUOT ||
            error.code() == EROFS)
            end_parser_for_fault(FaultNote::Kind::scratch, error.what());
        // Such as a volume that may not be opened. With this status, the next job tries again.
        return {Status::unreadable, error.cause()};
    } catch (const std::bad_alloc&) {
        return {Status::limit, "the parser needed more than " + format_size(memory) + " of memory"};
    } catch (const std::exception& error) {
        return {Status::crashed, fmt::format("the parser failed: {}", error.what())};
    }
}

}  // namespace

void become_expendable() {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A core file would hold private text.
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    const File score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), {});
    [[maybe_unused]] const ssize_t hint = ::write(score.descriptor(), "1000", 4);
}

int serve_rank(int argument_count, char** arguments, const Formats& formats) {
    const std::optional<uint64_t> memory = argument_count == 2 ? parse_size(arguments[1]) : std::nullopt;
    if (!memory) {
        print_diagnostic("this program is for `windrow` to start");
        return exit_usage;
    }
    confine_process(*memory);
    const Channel channel(File(parser_socket, "the rank's socket"), File(parser_memory, "shared memory"));
    SharedMemory& shared = channel.shared();
    auto settings = unpack<ParseSettings>({shared.content, sizeof shared.content});
    const OcrSettings ocr_as_set = settings.ocr;
    while (channel.pass_turn()) {
        const Channel::Turn turn = channel.take_turn();
        if (!turn) break;
        const auto request = unpack<ParseRequest>({shared.messages, sizeof shared.messages});
        const Content content = turn.file.is_open() ? Content(turn.file, request.size, &shared.streamed)
                                                    : Content({shared.content, request.size});
        set_local_zone(request.timezone);
        settings.ocr = ocr_as_set;
        if (request.ocr != OcrMode::as_set) settings.ocr.enabled = request.ocr != OcrMode::off;
        if (request.ocr == OcrMode::forced) settings.ocr.least_pixels_in_mail = 0;
        EventWriter events(channel, request);
        const auto answer = [&](const ParseRequest& asked, const Content& bytes) {
            events.write_outcome(Event::done, run_format(asked, bytes, settings, formats, events, *memory));
        };
        if (request.records.empty()) answer(request, content);
        for (const SmallRecord& record : request.records)
            answer({.type = record.type, .charset = record.charset, .timezone = {}}, Content(record.bytes));
    }
    return exit_done;
}

}  // namespace windrow::extract
