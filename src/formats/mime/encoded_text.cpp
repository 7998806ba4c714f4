#include "extract/identify/encoded_text.h"

#include "extract/identify/identify.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/text_with_files.h"
#include "formats/mime/mime.h"
#include "model/parse_settings.h"

namespace windrow::formats {

void parse_text_with_files(const Input& input, Sink& sink) {
    extract::Window window(input.content);
    const char line_end = extract::line_end_of(window.first({}, extract::from_line_reach));
    uint64_t count = 0;
    FoundFiles files;
    read_text_and_files(window, {0, window.size()}, input.charset, line_end, sink, count, files);
    files.give(sink);
}

void parse_pgp(const Input& input, Sink& sink) {
    // Text may follow the armour. libmagic gives this type to binary messages too.
    if (extract::identify(input.content, {}, {}, input.settings->schema) == extract::pgp_type)
        parse_plain_text(input, sink);
    throw Trouble(Status::encrypted, "it is a PGP message");
}

}  // namespace windrow::formats
