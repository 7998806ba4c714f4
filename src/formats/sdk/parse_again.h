#pragma once

#include "formats/sdk/slicing.h"
#include "formats/sdk/text_sink.h"

// A further parse of the item in hand, of which only the children matter.
namespace windrow::formats {

class ChildSink : public TextSink {
  public:
    explicit ChildSink(Sink& real) : real_(real) {}

    void begin_value(Field /*field*/) override {}
    void text(std::string_view /*utf8*/) override {}
    void allow_seconds(uint64_t seconds) override { real_.allow_seconds(seconds); }

  private:
    Sink& real_;
};

/// The first parse reports the item's trouble.
inline void parse_again(Parse parse, Input input, Scope scope, std::span<const uint64_t> chosen,
                        Sink& sink) try {
    constexpr uint64_t bytes_a_second = uint64_t{1} << 20;
    sink.allow_seconds(1 + input.content.size() / bytes_a_second);
    input.scope = scope;
    input.slice = {};
    input.chosen = chosen;
    input.deleted = {};
    parse(input, sink);
} catch (const Trouble& trouble) {
    if (is_passing(trouble)) throw;
}

}  // namespace windrow::formats
