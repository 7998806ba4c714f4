#include "formats/builtin/archives/recycled_files.h"

#include <fmt/core.h>

#include "base/time.h"
#include "extract/identify/deleted_types.h"
#include "extract/identify/recycle_bin.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/parse_again.h"

namespace windrow::formats {
namespace {

class IndexCollector : public ChildSink {
  public:
    using ChildSink::ChildSink;

    void begin_child(const Child& child) override {
        name_ = extract::names_recycle_index(child.name) ? child.name : std::string();
        bytes_.clear();
        if (!name_.empty()) locators.push_back(child.locator);
    }
    void child_bytes(std::string_view bytes) override {
        if (!name_.empty()) bytes_ += bytes.substr(0, extract::largest_recycle_index - bytes_.size());
    }
    void end_child(const Outcome& /*outcome*/) override { bins.add_index(name_, bytes_); }

    extract::RecycleBins bins;
    std::vector<uint64_t> locators;

  private:
    std::string name_;
    std::string bytes_;
};

extract::RecycleBins read_bins(Parse parse, const Input& input, Sink& sink) {
    IndexCollector collector(sink);
    const bool can_seek = extract::is_sliceable(input.type);
    parse_again(parse, input, can_seek ? Scope::outline : Scope::whole, {}, collector);
    if (const std::vector<uint64_t> locators = collector.locators; can_seek && !locators.empty())
        parse_again(parse, input, Scope::chosen, locators, collector);
    return std::move(collector.bins);
}

class RecycledNamer : public ForwardingSink {
  public:
    RecycledNamer(Parse parse, const Input& input, Sink& sink)
        : ForwardingSink(sink), parse_(parse), input_(input) {}

    void begin_child(const Child& child) override {
        if (!extract::find_place_in_bin(child.name)) return sink_.begin_child(child);
        if (!bins_) bins_ = read_bins(parse_, input_, sink_);
        Child named = child;
        std::ranges::move(bins_->describe(child.name), std::back_inserter(named.values));
        sink_.begin_child(named);
    }

  private:
    Parse parse_;
    const Input& input_;
    std::optional<extract::RecycleBins> bins_;
};

}  // namespace

void parse_recycle_index(const Input& input, Sink& sink) {
    std::string buffer;
    const std::vector<extract::RecycledFile> files =
        extract::read_recycle_index(input.content.read(0, extract::largest_recycle_index, buffer));
    std::string lines;
    for (const extract::RecycledFile& file : files) {
        lines += fmt::format("{}{}{}\t{}\n", file.stem, file.stem.empty() ? "" : "\t",
                             file.deleted == 0 ? "" : format_utc(file.deleted), file.original_path);
        if (!file.stem.empty()) continue;
        for (const FieldValue& value : file.properties()) sink.value(value.field, value.text);
    }
    sink.value(Field::body, lines);
    if (input.content.size() > extract::largest_recycle_index)
        throw Trouble(Status::limit, "it lists too many files");
}

void parse_with_recycle_bins(Parse parse, const Input& input, Sink& sink) {
    // An outline and a fetch need no names. A disk is costly to open again, so its reader finds them itself.
    const bool needs_names = (input.scope == Scope::whole || input.scope == Scope::slice) &&
                             extract::kind_of_type(input.type) == Kind::container &&
                             !extract::is_disk_type(input.type);
    if (!needs_names) return parse(input, sink);
    RecycledNamer namer(parse, input, sink);
    parse(input, namer);
}

}  // namespace windrow::formats
