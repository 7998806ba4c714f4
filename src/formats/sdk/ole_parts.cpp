#include "formats/sdk/ole_parts.h"

#include <algorithm>
#include <array>

#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/registry.h"

namespace windrow::formats {
namespace {

constexpr auto read_by_libraries =
    std::to_array<std::string_view>({"application/x-powerpoint-legacy", "application/x-staroffice",
                                     "application/vnd.visio", "application/vnd.ms-publisher"});

/// Numbers a second reader's children on from the first's.
class JoiningSink : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    void begin_second() { offset_ = last_; }

    void begin_child(const Child& child) override {
        Child moved = child;
        last_ = moved.locator += offset_;
        sink_.begin_child(moved);
    }
    void declare_children(uint64_t count) override { sink_.declare_children(offset_ + count); }

  private:
    uint64_t offset_ = 0;
    uint64_t last_ = 0;
};

}  // namespace

void parse_with_ole_parts(const Input& input, Sink& sink) {
    const bool has_parts = std::ranges::find(read_by_libraries, input.type) != read_by_libraries.end();
    const Parse give_parts = has_parts ? find_format(ole_parts_type) : nullptr;
    if (give_parts == nullptr) return parse_as_typed(input, sink);
    JoiningSink joined(sink);
    Outcome outcome;
    try {
        give_parts(input, joined);
    } catch (const Trouble& trouble) {
        outcome = trouble.outcome();
    }
    joined.begin_second();
    parse_as_typed(input, joined);
    if (!outcome.ok()) throw Trouble(Status::partial, outcome.reason);
}

}  // namespace windrow::formats
