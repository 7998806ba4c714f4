#include "extract/identify/encoded_text.h"

#include "extract/identify/identify.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/text_with_files.h"
#include "formats/mime/mime.h"

namespace windrow {

void parse_uuencoded(const Input& input, Sink& sink) {
    Window window(input.content);
    const char line_end = line_end_of(window.first({}, from_line_reach));
    uint64_t count = 0;
    read_text_around_files(
        window, {0, window.size()}, input.charset, line_end, sink,
        [&](const UuencodedFile& file) { give_uuencoded_file(window, file, ++count, line_end, sink); });
}

void parse_pgp(const Input& input, Sink& sink) {
    // Text may follow the armour. libmagic gives this type to binary messages too.
    if (identify(input.content) == pgp_type) parse_plain_text(input, sink);
    throw Trouble(Status::encrypted, "it is a PGP message");
}

}  // namespace windrow
