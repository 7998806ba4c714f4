#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "model/parse_settings.h"
#include "model/sink.h"
#include "parser/channel.h"

namespace windrow {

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

struct ParseResult {
    Outcome outcome;
    /// Something outside killed the parser, such as an administrator. The item may be blameless.
    bool was_killed = false;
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
    /// left open. The time that the sink takes does not count. The sink may throw to end the parse.
    ParseResult parse(const Input& input, ParserSink& sink, bool without_child_bytes = false);

  private:
    void start();
    /// Returns the status from waitpid.
    int stop();
    double seconds_for(uint64_t bytes) const;
    ParseResult converse(const Input& input, ParserSink& sink);
    /// The outcome, if the events end with one.
    std::optional<Outcome> deliver_events(ParserSink& sink, double& seconds_allowed);

    ParserLimits limits_;
    const ParseSettings& settings_;
    pid_t process_ = 0;
    std::optional<Channel> channel_;
};

}  // namespace windrow
