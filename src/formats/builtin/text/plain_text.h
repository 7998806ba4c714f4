#pragma once

#include <string_view>

#include "extract/charset/line_decoder.h"
#include "model/sink.h"

namespace windrow::formats {

/// Turns a stream of text into one body value, or none if it is empty.
class PlainTextReader {
  public:
    PlainTextReader(Sink& sink, std::string_view declared_charset);

    void feed(std::string_view bytes) { decoder_.feed(bytes); }
    /// Gives all that it holds. More may follow, from the start of a line.
    void finish() { decoder_.finish(); }

  private:
    extract::LineDecoder decoder_;
};

}  // namespace windrow::formats
