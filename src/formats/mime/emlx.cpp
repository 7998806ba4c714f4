#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/eml.h"
#include "formats/mime/mime.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

/// The whole part of the integer or real that follows a key of the property list.
std::optional<int64_t> find_number(std::string_view notes, std::string_view key) {
    const std::string element = "<key>" + std::string(key) + "</key>";
    const size_t at = notes.find(element);
    if (at == std::string_view::npos) return std::nullopt;
    std::string_view value = trim(notes.substr(at + element.size()));
    if (!take_prefix(value, "<integer>") && !take_prefix(value, "<real>")) return std::nullopt;
    return number_in<int64_t>(trim(value));
}

MailboxState read_notes(std::string_view notes) {
    enum : uint8_t { read = 1, flagged = 16 };
    MailboxState state;
    if (const int64_t time = if_set(find_number(notes, "date-received").value_or(0)); time != 0)
        state.received = time;
    if (const std::optional<int64_t> flags = find_number(notes, "flags")) {
        state.is_read = (*flags & read) != 0;
        state.is_flagged = (*flags & flagged) != 0;
    }
    return state;
}

}  // namespace

void parse_emlx(const Input& input, Sink& sink) {
    constexpr size_t reach = 256;
    constexpr size_t longest_notes = size_t{1} << 20;
    const Content& content = input.content;
    extract::Window window(content);
    const Slice message = extract::emlx_message(window.first({}, reach)).value_or(Slice{0, content.size()});
    // Mail's own notes follow as a property list. If they do not, the size is wrong and all is message.
    const std::string_view rest = trim(window.first({message.end}, reach));
    Input trimmed = input;
    MailboxState state;
    if (rest.starts_with("<?xml") || rest.starts_with("<plist")) {
        trimmed.content = content.file() != nullptr ? Content(*content.file(), message.end)
                                                    : Content(content.bytes().substr(0, message.end));
        state = read_notes(window.first({message.end}, longest_notes));
    }
    read_mime(trimmed, sink, MimeRole::message, message.begin, state);
    if (message.end > content.size() && window.find({0, content.size()}, "</plist>") == content.size())
        throw Trouble(Status::partial, "the message is cut short");
}

}  // namespace windrow::formats
