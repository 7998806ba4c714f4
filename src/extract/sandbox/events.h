#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "extract/sandbox/process.h"

// Reads what a parser wrote, which may be anything if it has gone wrong.
namespace windrow::extract {

struct StoredEvent {
    /// Takes the next one. Throws DamageError.
    explicit StoredEvent(ByteReader& events) : kind(events.fixed<Event>()), payload(events.counted()) {}

    Event kind;
    ByteReader payload;
};

/// Whether the events give a child, and then bring the parse to an orderly end.
bool is_last_turn_with_children(std::string_view events);

/// Gives them to the sink, and keeps `rest` at those that it has yet to get. Returns the result, if they end
/// with one.
std::optional<ParseResult> deliver_events(std::string_view& rest, const Schema& schema, ParserSink& sink,
                                          double& seconds_allowed);

}  // namespace windrow::extract
