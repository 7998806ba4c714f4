#include "formats/builtin/text/plain_text.h"

#include <bitset>
#include <utility>

#include "formats/builtin/formats.h"

namespace windrow::formats {
namespace {

/// As a script with an archive behind it does. No text in a narrow charset uses nearly all 256 bytes.
bool ends_with_binary_data(const Input& input) {
    constexpr size_t sample_size = 2048;
    constexpr size_t most_values_in_text = 245;
    if (input.content.size() < sample_size) return false;
    std::string buffer;
    std::bitset<256> values;
    for (const char byte : input.content.read(input.content.size() - sample_size, sample_size, buffer))
        values[static_cast<unsigned char>(byte)] = true;
    return values.count() > most_values_in_text &&
           extract::non_ascii_charset(input.content.read(0, sample_size, buffer), input.charset).empty();
}

}  // namespace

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

void parse_text_file(const Input& input, Sink& sink) {
    parse_plain_text(input, sink);
    if (ends_with_binary_data(input))
        throw Trouble(Status::partial, "binary data follows its text, and is not decoded");
}

}  // namespace windrow::formats
