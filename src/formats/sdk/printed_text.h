#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// Writes the text of printed pages as one body value, with ligatures spelled out and broken words joined.
///
/// Only a dictionary could tell "settle-ment" from "third-party" at the end of a line. So the text has the
/// word joined, and a second value has it with its hyphen, among enough neighbours for a phrase to match.
class PrintedText {
  public:
    explicit PrintedText(Sink& sink) : sink_(sink) {}

    /// Between pages, the sink must be given no other value.
    void add_page(std::string_view utf8);
    void finish();

  private:
    Sink& sink_;
    bool begun_ = false;
    std::string other_readings_;
};

}  // namespace windrow::formats
