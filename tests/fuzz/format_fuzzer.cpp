// A libFuzzer target for identification and every format. Seed it with real files: their first bytes lead
// each mutation to its reader.

#include <cstdlib>

#include "analysis/addresses/addresses.h"
#include "analysis/words/words.h"
#include "extract/identify/identify.h"
#include "formats/sdk/read_item.h"
#include "formats/sdk/registry.h"
#include "model/parse_settings.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;
using namespace formats;

/// Ends the run if a format breaks the sink's contract.
class CheckingSink : public Sink {
  public:
    void begin_value(Field field) override { require(!in_child_ && field < Field::name); }

    void text(std::string_view utf8) override {
        require(!in_child_);
        count(utf8.size());
        for (WordScanner words(utf8, Folding::newest); words.next();) require(words.begin() < words.end());
        for (AddressScanner addresses(utf8); addresses.next();) require(addresses.begin() < addresses.end());
    }

    void begin_child(const Child& child) override {
        require(!in_child_ && child.locator >= next_locator_ && !child.name.empty());
        count(child.name.size() + 1024);
        in_child_ = true;
        next_locator_ = child.locator + 1;
    }

    void child_bytes(std::string_view bytes) override {
        require(in_child_);
        count(bytes.size());
    }

    void end_child(const Outcome& /*outcome*/) override {
        require(in_child_);
        in_child_ = false;
    }

    struct Enough {};

  private:
    static void require(bool condition) {
        if (!condition) std::abort();
    }

    /// In a job, the limit on expansion does this.
    void count(size_t bytes) {
        constexpr size_t most_bytes = size_t{8} << 20;
        if ((total_ += bytes) > most_bytes) throw Enough();
    }

    bool in_child_ = false;
    uint64_t next_locator_ = 0;
    size_t total_ = 0;
};

void read_anything(const Content& content) {
    static const TemporaryFolder scratch;
    static const ParseSettings settings = (start_formats(), ParseSettings{.scratch = scratch.path()});
    CheckingSink sink;
    try {
        const std::string type = refine_type(content, identify(content));
        read_item({.content = content, .type = type, .name = "input", .settings = &settings}, sink);
    } catch (const Trouble&) {
        // An honest status is the right answer to a damaged file.
    } catch (const CheckingSink::Enough&) {
    }
}

}  // namespace
}  // namespace windrow

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
    windrow::read_anything(windrow::Content({bytes, size}));
    return 0;
}
