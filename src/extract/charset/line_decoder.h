#pragma once

#include <string>
#include <string_view>

#include "extract/charset/charset.h"

namespace windrow::extract {

/// A Decoder whose lines all end in LF or CR LF. A lone CR becomes LF, and CR CR LF, which a Windows program
/// makes of CR LF, becomes that again.
class LineDecoder {
  public:
    LineDecoder(std::string_view declared_charset, Decoder::Output output);

    void feed(std::string_view bytes) { decoder_.feed(bytes); }
    void finish();

  private:
    void write(std::string_view text, bool is_last);

    Decoder::Output output_;
    Decoder decoder_;
    /// CRs that wait for the next byte.
    size_t held_returns_ = 0;
    std::string mended_;
};

}  // namespace windrow::extract
