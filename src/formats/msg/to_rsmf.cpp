#include "formats/msg/conversions.h"
#include "formats/msg/heading.h"
#include "formats/outlook/mime_writer.h"
#include "model/chat_export.h"

namespace windrow::formats::mapi {

// A day's native is the ZIP that RSMF asks for, so this only wraps it in a message.
void convert_to_rsmf(const Input& input, Sink& sink) {
    Input day = input;
    day.type = chat_types::day;
    const Heading heading(day);
    std::string headers = address_header("From", heading.mailboxes(Field::from)) +
                          address_header("To", heading.mailboxes(Field::to)) +
                          text_header("Subject", heading.text(Field::subject));
    if (const std::optional<int64_t> sent = heading.time(Field::date))
        headers += raw_header("Date", mail_date(*sent));
    headers += "X-RSMF-Version: 2.0.0\r\nX-RSMF-Generator: Windrow\r\nMIME-Version: 1.0\r\n";

    std::string body;
    for (const std::string& value : heading.all(Field::body)) body += value;
    std::string buffer;
    const MimePart archive{
        "Content-Type: application/zip; name=\"rsmf.zip\"\r\n"
        "Content-Disposition: attachment; filename=\"rsmf.zip\"\r\n"
        "Content-Transfer-Encoding: base64\r\n\r\n",
        input.content.read(0, input.content.size(), buffer)};
    sink.begin_child({});
    sink.child_bytes(headers);
    write_parts("mixed", {text_part("text/plain", "utf-8", body), archive},
                [&](std::string_view bytes) { sink.child_bytes(bytes); });
    sink.end_child({});
}

}  // namespace windrow::formats::mapi
