#pragma once

#include <string>
#include <string_view>

#include "formats/sdk/forwarding_sink.h"

namespace windrow::formats {

/// Joins the lines of the `format=flowed` text (RFC 3676) that passes through it.
///
/// Quoted lines are joined only where their break splits a word. Otherwise they keep their quote marks, which
/// count in a message's digest and which copies in other stores have too.
class FlowedTextSink : public ForwardingSink {
  public:
    /// With DelSp, the space that marks a soft break is not part of the text.
    FlowedTextSink(Sink& sink, bool deletes_space) : ForwardingSink(sink), deletes_space_(deletes_space) {}

    void begin_value(Field field) override;
    void text(std::string_view utf8) override;
    void begin_child(const Child& child) override;
    /// Gives what it holds.
    void finish();

  private:
    void add_line(std::string_view line);

    bool deletes_space_;
    std::string unfinished_line_;
    /// The start of the line was too long to hold, and has been given.
    bool is_within_line_ = false;
    std::string out_;
    /// The soft break that ended the last line, if any. It stays if the next line is quoted differently.
    std::string soft_break_;
    size_t quote_depth_ = 0;
};

}  // namespace windrow::formats
