#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"
#include "text/charset.h"

namespace windrow {

/// Turns a stream of text into one body value, or none if it is empty. A lone CR becomes LF.
class PlainTextReader {
  public:
    PlainTextReader(Sink& sink, std::string_view declared_charset);

    void feed(std::string_view bytes) { decoder_.feed(bytes); }
    void finish();

  private:
    void write(std::string_view text);

    Sink& sink_;
    Decoder decoder_;
    bool begun_ = false;
    /// The text so far ends in a CR that waits for the next byte.
    bool holds_return_ = false;
    std::string mended_;
};

}  // namespace windrow
