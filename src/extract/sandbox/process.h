#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "extract/sandbox/channel.h"
#include "extract/sandbox/record_batch.h"
#include "extract/sandbox/storage_watch.h"
#include "model/parse_settings.h"
#include "model/sink.h"

namespace windrow::extract {

struct ParserLimits {
    uint64_t memory = 0;
    /// An item's deadline is the first, plus the second for each MiB that goes in or comes out.
    uint64_t seconds = 0;
    uint64_t seconds_per_mib = 0;

    auto members() { return std::tie(memory, seconds, seconds_per_mib); }
};

/// A sink in the rank.
class ParserSink : public Sink {
  public:
    /// The item's final type. It comes before all else.
    virtual void set_type(std::string_view type) = 0;
};

/// Keeps only the type.
struct TypeSink : ParserSink {
    void set_type(std::string_view found) override { type = found; }
    void begin_value(Field) override {}
    void text(std::string_view) override {}
    void begin_child(const Child&) override {}
    void child_bytes(std::string_view) override {}
    void end_child(const Outcome&) override {}

    std::string type;
};

struct ParseResult {
    Outcome outcome;
    /// Something outside killed the parser, such as an administrator. The item may be blameless.
    bool was_killed = false;
    /// The parser died or ran out of time.
    bool was_cut_off = false;
    /// With OcrMode::elsewhere: it ended before the first page that needs it.
    bool needs_ocr = false;
};

/// A child process that runs formats, started when needed and again after it dies.
class ParserProcess {
  public:
    /// `settings` must outlive it.
    ParserProcess(const ParserLimits& limits, const ParseSettings& settings)
        : limits_(limits), settings_(settings) {}
    ParserProcess(const ParserProcess&) = delete;
    ParserProcess& operator=(const ParserProcess&) = delete;
    ~ParserProcess() { stop(); }

    /// The sink gets all that the parser gave, also if it then crashed or ran out of time; a child may be
    /// left open. Neither the sink's time nor waiting for storage counts. The sink may throw to end the
    /// parse. If a source fails, the outcome is `unreadable`; if scratch does, it throws ScratchError.
    ParseResult parse(const Input& input, ParserSink& sink, OcrMode ocr = OcrMode::as_set);
    /// Whether it may be given another item, as it may by a sink once the parse is over but for delivering.
    bool is_free() const { return !is_busy_; }
    /// For a sink to call: how far the parser has read a file that it takes from start to end, or 0.
    uint64_t streamed() const { return channel_ ? channel_->shared().streamed : 0; }
    /// The type that parse would give its sink. Throws Trouble if the content is unreadable.
    std::string refine_type(const Content& content, const std::string& type);

    /// Passing the turn costs as much as a small record does. This parses a batch in one, and parse gives
    /// each one's result when it is asked for. From the first that meets trouble, they are left to parse.
    void parse_ahead(RecordBatch batch);
    bool has_parsed(const Input& input) { return ahead_.skip_to(input); }
    /// For a sink to call: adds the children that it is about to get, while they fit.
    void add_coming_children(RecordBatch& batch) const;

  private:
    void start();
    /// Returns the status from waitpid.
    int stop();
    double seconds_for(uint64_t bytes) const;
    ParseResult ask(const ParseRequest& request, const Content& content, ParserSink& sink);
    ParseResult converse(const File* file, double deadline, bool may_free, ParserSink& sink);
    void post(const ParseRequest& request, std::string_view content);
    /// Passes the turn and waits for it. Unless it is taken, the parser is dead afterwards.
    Channel::Turn::Result take_turns(const File* file, double& waited, double deadline);
    std::string_view take_events();
    /// The result, if the events end with one.
    std::optional<ParseResult> deliver(std::string_view bytes, ParserSink& sink, double& seconds_allowed);

    ParserLimits limits_;
    const ParseSettings& settings_;
    StorageWatch storage_;
    pid_t process_ = 0;
    std::optional<Channel> channel_;
    bool is_busy_ = false;
    ParsedRecords ahead_;
    /// The events that a sink has yet to get.
    std::string_view coming_;
};

}  // namespace windrow::extract
