#include "extract/charset/line_decoder.h"

#include <utility>

namespace windrow::extract {

LineDecoder::LineDecoder(std::string_view declared_charset, Decoder::Output output)
    : output_(std::move(output)),
      decoder_(declared_charset, [this](std::string_view text) { write(text, false); }) {}

void LineDecoder::finish() {
    decoder_.finish();
    write({}, true);
}

void LineDecoder::write(std::string_view text, bool is_last) {
    std::string joined;
    if (held_returns_ > 0) text = joined.append(std::exchange(held_returns_, 0), '\r') += text;
    for (; !is_last && held_returns_ < 2 && text.ends_with('\r'); ++held_returns_) text.remove_suffix(1);

    mended_.clear();
    size_t copied = 0;
    for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
        if (text.substr(at).starts_with("\r\n")) continue;
        mended_ += text.substr(copied, at - copied);
        if (!text.substr(at).starts_with("\r\r\n")) mended_ += '\n';
        copied = at + 1;
    }
    if (copied > 0) text = mended_ += text.substr(copied);
    if (!text.empty()) output_(text);
}

}  // namespace windrow::extract
