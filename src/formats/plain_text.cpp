#include "formats/plain_text.h"

#include <utility>

#include "formats/formats.h"

namespace windrow {

PlainTextReader::PlainTextReader(Sink& sink, std::string_view declared_charset)
    : sink_(sink), decoder_(declared_charset, [this](std::string_view text) { write(text); }) {}

void PlainTextReader::finish() {
    decoder_.finish();
    if (holds_return_) sink_.text("\n");
}

void PlainTextReader::write(std::string_view text) {
    if (!std::exchange(begun_, true)) sink_.begin_value(Field::body);
    if (holds_return_) sink_.text(text.starts_with('\n') ? "\r" : "\n");
    holds_return_ = text.ends_with('\r');

    const std::string_view settled = text.substr(0, text.size() - (holds_return_ ? 1 : 0));
    mended_.clear();
    for (size_t at = settled.find('\r'); at != std::string_view::npos; at = settled.find('\r', at + 1)) {
        if (text[at + 1] == '\n') continue;
        if (mended_.empty()) mended_ = settled;
        mended_[at] = '\n';
    }
    if (!settled.empty()) sink_.text(mended_.empty() ? settled : mended_);
}

void parse_plain_text(const Input& input, Sink& sink) {
    PlainTextReader reader(sink, input.charset);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.finish();
}

}  // namespace windrow
