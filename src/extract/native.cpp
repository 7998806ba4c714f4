#include "extract/native.h"

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "extract/source_reader.h"
#include "extract/spool.h"
#include "identify/file_types.h"

namespace windrow {
namespace {

/// Keeps one child, and ends the parse there.
class ChildPicker : public ParserSink {
  public:
    struct Picked : std::exception {};

    ChildPicker(const Item& wanted, Spool& spool) : wanted_(wanted), spool_(spool) { spool.reset(); }

    void set_type(std::string_view) override {}
    void begin_value(Field) override {}
    void text(std::string_view) override {}
    void begin_child(const Child& child) override { is_wanted_ = child.locator == wanted_.locator; }

    void child_bytes(std::string_view bytes) override {
        if (!is_wanted_) return;
        spool_.append(bytes);
        if ((size_ += bytes.size()) > wanted_.size) throw Picked();
    }

    void end_child(const Outcome& outcome) override {
        if (is_wanted_ && outcome.status == Status::encrypted)
            throw Error(wanted_.path + " is encrypted: give --passwords");
        if (is_wanted_) throw Picked();
    }

  private:
    const Item& wanted_;
    Spool& spool_;
    bool is_wanted_ = false;
    uint64_t size_ = 0;
};

void pick_child(const Item& parent, const Content& content, const Item& child, ParserProcess& parser,
                Spool& spool) {
    const Slice slice = is_sliceable(parent.type) ? Slice{child.locator, child.locator + 1} : Slice{};
    ChildPicker picker(child, spool);
    try {
        const Input input{.content = content,
                          .type = parent.type,
                          .name = parent.name(),
                          .slice = slice,
                          .source = parent.parent ? std::string_view() : parent.source};
        const Outcome outcome = parser.parse(input, picker).outcome;
        if (outcome.status == Status::encrypted) throw Error(parent.path + " is encrypted: give --passwords");
    } catch (const ChildPicker::Picked&) {
        // The digest decides whether it is whole, however the parse ended.
    }
}

}  // namespace

void fetch_native(const std::vector<Item>& lineage, const ExtractSettings& settings,
                  const std::function<void(std::string_view)>& take) {
    const Item& wanted = lineage.back();
    if (!wanted.digests.sha256) {
        throw Error(fmt::format("{} has no bytes to give: {}", wanted.path, wanted.outcome.reason));
    }
    const File source = open_source(wanted.source);
    Content content(source, source.size());
    ParserProcess parser(settings.parser, settings.formats);
    std::array<Spool, 2> spools = {Spool(settings.formats.scratch), Spool(settings.formats.scratch)};
    for (size_t depth = 1; depth < lineage.size(); ++depth) {
        pick_child(lineage[depth - 1], content, lineage[depth], parser, spools[depth % 2]);
        content = spools[depth % 2].content();
    }

    Digester digester;
    digester.reset();
    content.for_each_chunk([&](std::string_view chunk) { digester.update(chunk); });
    if (digester.finish().sha256 != wanted.digests.sha256) {
        throw Error(fmt::format("{} has changed since it was indexed: {} no longer matches its SHA-256",
                                wanted.source, wanted.path));
    }
    content.for_each_chunk(take);
}

}  // namespace windrow
