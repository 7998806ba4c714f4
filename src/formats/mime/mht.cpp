#include "formats/builtin/mail/eml.h"
#include "formats/mime/mime.h"

namespace windrow::formats {

void parse_mht(const Input& input, Sink& sink) {
    read_mime(input, sink, MimeRole::page);
}

}  // namespace windrow::formats
