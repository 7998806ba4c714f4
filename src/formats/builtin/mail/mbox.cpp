#include "base/time.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/mail_dates.h"

namespace windrow::formats {
namespace {

/// The message without its From line, and without the blank line that parts it from the next.
Slice message_within(extract::Window& window, Slice entry) {
    const std::string_view head = window.first(entry, extract::from_line_reach);
    std::string_view rest = head;
    if (head.starts_with("From ")) entry.begin += extract::take_line(rest, extract::line_end_of(head)).size();

    const std::string_view tail =
        window.first({entry.end - std::min<uint64_t>(3, entry.end - entry.begin), entry.end}, 3);
    if (tail.ends_with("\n\r\n")) {
        entry.end -= 2;
    } else if (tail.ends_with("\n\n") || tail.ends_with("\r\r")) {
        entry.end -= 1;
    }
    return entry;
}

/// Whether only quote marks stand between the start of the line and `at`.
bool is_quoting(extract::Window& window, uint64_t message_begin, uint64_t at) {
    constexpr uint64_t deepest_quoting = 256;
    const uint64_t begin = at - std::min(deepest_quoting, at - message_begin);
    const std::string_view before = window.first({begin, at}, deepest_quoting);
    const size_t last = before.find_last_not_of('>');
    return last == std::string_view::npos ? begin == message_begin
                                          : before[last] == '\n' || before[last] == '\r';
}

/// Takes one quote mark from each line such as ">From " or ">>From ", as mboxrd asks.
void give_unquoted(extract::Window& window, Slice message, Sink& sink) {
    const auto give = [&](std::string_view bytes) { sink.child_bytes(bytes); };
    uint64_t given = message.begin;
    for (uint64_t at = given; (at = window.find({at, message.end}, ">From ")) < message.end; ++at) {
        if (!is_quoting(window, message.begin, at)) continue;
        window.for_each_chunk({given, at}, give);
        given = at + 1;
    }
    window.for_each_chunk({given, message.end}, give);
}

/// Whatever the file starts with is its first message, so that nothing lies outside one.
uint64_t first_message(extract::Window& window, Slice slice) {
    if (slice.begin <= extract::from_line_reach) {
        const uint64_t start = extract::blank_start_size(window.first({}, extract::from_line_reach));
        if (slice.begin <= start) return start;
    }
    return extract::find_mbox_message(window, slice);
}

/// The date of its From line follows the message's own values, so any date in its headers counts first.
Child child_at(extract::Window& window, Slice entry) {
    Child child{
        entry.begin, std::to_string(entry.begin) + ".eml", true, {}, std::string(extract::types::mail)};
    std::string_view head = window.first(entry, extract::from_line_reach);
    if (!head.starts_with("From ")) return child;
    if (const auto time = parse_from_line_date(extract::take_line(head, extract::line_end_of(head))))
        child.values.push_back({Field::received, format_utc(*time)});
    return child;
}

/// Gives the messages that start in the slice.
void give_messages(extract::Window& window, Slice slice, bool with_bytes, Sink& sink) {
    slice.end = std::min(slice.end, window.size());
    if (slice.begin >= slice.end) return;
    for (uint64_t at = first_message(window, slice); at < slice.end;) {
        const uint64_t next = extract::find_mbox_message(window, {at + 1, window.size()});
        sink.begin_child(child_at(window, {at, next}));
        if (with_bytes) give_unquoted(window, message_within(window, {at, next}), sink);
        sink.end_child({});
        at = next;
    }
}

}  // namespace

void parse_mbox(const Input& input, Sink& sink) {
    extract::Window window(input.content);
    if (input.scope != Scope::chosen)
        return give_messages(window, input.slice, input.scope != Scope::outline, sink);
    for (const uint64_t locator : input.chosen) give_messages(window, {locator, locator + 1}, true, sink);
}

}  // namespace windrow::formats
