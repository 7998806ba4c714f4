#include "formats/sdk/unknown_data.h"

#include "extract/identify/deleted_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/archives/zip_listing.h"
#include "formats/sdk/carver.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/slicing.h"

namespace windrow::formats {
namespace {

/// Unknown data that has a ZIP near its end is read as that ZIP. This gives the ZIP's offset.
std::optional<uint64_t> find_appended_zip(const Input& input) {
    if (extract::is_disk_type(input.type) || extract::identify(input.content) != extract::types::unknown)
        return std::nullopt;
    const std::optional<ZipListing> zip = read_zip_listing(input.content);
    if (!zip || zip->members.empty()) return std::nullopt;
    return zip->members.front().offset;
}

struct CountWatcher : ForwardingSink {
    using ForwardingSink::ForwardingSink;

    void declare_children(uint64_t count) override { sink_.declare_children(*(declared = count)); }

    std::optional<uint64_t> declared;
};

}  // namespace

void parse_and_carve(Parse parse, const Input& input, Sink& sink) {
    if (!input.deleted.carve || (input.scope != Scope::whole && input.scope != Scope::chosen))
        return parse(input, sink);
    const bool has_reader = !extract::is_unknown_data(input.type) || find_format(input.type) != nullptr;
    const std::optional<uint64_t> zip = has_reader ? find_appended_zip(input) : std::nullopt;
    if (has_reader && !zip) return parse(input, sink);

    CountWatcher watcher(sink);
    Outcome outcome;
    try {
        parse(input, watcher);
    } catch (const Trouble& trouble) {
        if (is_passing(trouble)) throw;
        outcome = trouble.outcome();
    }
    const auto read = [&](uint64_t offset, std::span<char> buffer) {
        std::string bytes;
        std::ranges::copy(input.content.read(offset, buffer.size(), bytes), buffer.begin());
    };
    const auto is_repeat = [&](uint64_t offset, const Content& /*file*/) { return offset == zip; };
    const CarvingResult carved =
        carve({.ranges = {{0, input.content.size()}}, .read = read, .is_repeat = is_repeat}, input, sink);
    if (watcher.declared) sink.declare_children(*watcher.declared + carved.files);
    if (!carved.outcome.ok()) outcome = carved.outcome;
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats
