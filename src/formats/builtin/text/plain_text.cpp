#include "formats/builtin/text/plain_text.h"

#include <utility>

#include "formats/builtin/formats.h"

namespace windrow::formats {

PlainTextReader::PlainTextReader(Sink& sink, std::string_view declared_charset)
    : decoder_(declared_charset, [&sink, has_begun = false](std::string_view text) mutable {
          if (!std::exchange(has_begun, true)) sink.begin_value(Field::body);
          sink.text(text);
      }) {}

void parse_plain_text(const Input& input, Sink& sink) {
    PlainTextReader reader(sink, input.charset);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
}

}  // namespace windrow::formats
