#include "formats/builtin/mail/eml.h"
#include "formats/mime/mime.h"

namespace windrow {

void parse_mht(const Input& input, Sink& sink) {
    read_mime(input, sink, MimeRole::page);
}

}  // namespace windrow
