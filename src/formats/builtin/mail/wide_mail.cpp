#include "extract/charset/charset.h"
#include "formats/builtin/formats.h"
#include "model/parent_time.h"

namespace windrow::formats {

void parse_wide_mail(const Input& input, Sink& sink) {
    sink.begin_child({.name = "in UTF-8", .name_is_made_up = true, .times = {.modified = parent_time}});
    extract::Decoder decoder(input.charset, [&](std::string_view utf8) { sink.child_bytes(utf8); });
    input.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    sink.end_child({});
}

}  // namespace windrow::formats
