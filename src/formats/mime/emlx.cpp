#include "base/ascii.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/eml.h"
#include "formats/mime/mime.h"

namespace windrow::formats {

void parse_emlx(const Input& input, Sink& sink) {
    constexpr size_t reach = 256;
    const Content& content = input.content;
    extract::Window window(content);
    const Slice message = extract::emlx_message(window.first({}, reach)).value_or(Slice{0, content.size()});
    // Mail's own notes follow as a property list. If they do not, the size is wrong and all is message.
    const std::string_view rest = trim(window.first({message.end}, reach));
    Input trimmed = input;
    if (rest.starts_with("<?xml") || rest.starts_with("<plist")) {
        trimmed.content = content.file() != nullptr ? Content(*content.file(), message.end)
                                                    : Content(content.bytes().substr(0, message.end));
    }
    read_mime(trimmed, sink, MimeRole::message, message.begin);
    if (message.end > content.size() && window.find({0, content.size()}, "</plist>") == content.size())
        throw Trouble(Status::partial, "the message is cut short");
}

}  // namespace windrow::formats
