#include "extract/sandbox/events.h"

#include "base/error.h"
#include "base/serial.h"
#include "model/field_table.h"

namespace windrow::extract {
namespace {

Outcome read_outcome(ByteReader& in) {
    const uint64_t status = in.varint();
    if (status >= status_names.size()) throw DamageError("unknown status");
    return {static_cast<Status>(status), std::string(in.counted())};
}

}  // namespace

bool is_last_turn_with_children(std::string_view events) {
    bool has_children = false;
    try {
        for (ByteReader in(events); !in.done();) {
            auto [event, payload] = StoredEvent(in);
            has_children |= event == Event::child_end;
            if (event == Event::done) return has_children && read_outcome(payload).status != Status::crashed;
        }
    } catch (const DamageError&) {
        // Delivering them reports it.
    }
    return false;
}

std::optional<ParseResult> deliver_events(std::string_view& rest, const Schema& schema, ParserSink& sink,
                                          double& seconds_allowed) {
    const auto garbled = [] { return ParseResult{{Status::crashed, "the parser's answer made no sense"}}; };
    ByteReader events(rest);
    try {
        while (!events.done()) {
            auto [event, payload] = StoredEvent(events);
            rest = events.rest();
            switch (event) {
                case Event::type: sink.set_type(payload.rest()); break;
                case Event::value: {
                    const auto field = payload.fixed<Field>();
                    if (!schema.is_readers_field(field)) return garbled();
                    sink.begin_value(field);
                    break;
                }
                case Event::text: sink.text(payload.rest()); break;
                case Event::child: {
                    const auto child = unpack<Child>(payload.rest());
                    for (const FieldValue& value : child.values) {
                        if (!schema.is_readers_field(value.field)) return garbled();
                    }
                    sink.begin_child(child);
                    break;
                }
                case Event::child_bytes: sink.child_bytes(payload.rest()); break;
                case Event::child_end: sink.end_child(read_outcome(payload)); break;
                case Event::declared_children: sink.declare_children(payload.varint()); break;
                case Event::more_time: seconds_allowed += static_cast<double>(payload.varint()); break;
                case Event::offered_pages: {
                    const uint64_t page = payload.varint();
                    sink.offer_pages(page, payload.varint());
                    break;
                }
                case Event::ocr_page: {
                    const uint64_t page = payload.varint();
                    sink.expect_ocr(page, payload.varint());
                    break;
                }
                case Event::scanned: sink.note_scanned(payload.varint()); break;
                case Event::needs_ocr: return ParseResult{.needs_ocr = true};
                case Event::done: return ParseResult{read_outcome(payload)};
                default: return garbled();
            }
        }
    } catch (const DamageError&) {
        return garbled();
    }
    return std::nullopt;
}

}  // namespace windrow::extract
