#include "formats/sdk/carver.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
#include "formats/sdk/carving_tools.h"
#include "formats/sdk/slicing.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

constexpr uint64_t block_size = uint64_t{1} << 20;

/// A position counts the bytes of the joined ranges, and an offset those of the item or disk.
class Carver {
  public:
    Carver(const CarvingSpace& space, const Input& input, Sink& sink)
        : space_(space), input_(input), sink_(sink), scratch_(input.settings->scratch) {
        for (const Slice& range : space.ranges) starts_.push_back(starts_.back() + range.end - range.begin);
    }

    CarvingResult run() {
        for (uint64_t begin = 0; begin < size(); begin += space_.window) {
            const uint64_t end = std::min(begin + space_.window, size());
            if (!is_wanted(offset_at(begin), offset_at(end - 1))) continue;
            try {
                search({begin, end});
            } catch (const Trouble& trouble) {
                if (is_passing(trouble)) throw;
                if (result_.outcome.ok())
                    result_.outcome = {Status::partial, fmt::format("carving failed: {}", trouble.what())};
            }
        }
        return result_;
    }

  private:
    uint64_t size() const { return starts_.back(); }
    size_t range_at(uint64_t position) const {
        return std::ranges::upper_bound(starts_, position) - starts_.begin() - 1;
    }
    uint64_t offset_at(uint64_t position) const {
        const size_t range = range_at(position);
        return space_.ranges[range].begin + position - starts_[range];
    }

    bool is_wanted(uint64_t first_offset, uint64_t last_offset) const {
        if (input_.scope != Scope::chosen) return true;
        const auto next = std::ranges::lower_bound(input_.chosen, carved_bit | first_offset);
        return next != input_.chosen.end() && *next <= (carved_bit | last_offset);
    }

    /// Writes a sparse file. False if it would hold only zeros.
    bool copy(Slice positions, const std::string& path) const {
        File file = File::create(path);
        bool has_data = false;
        std::string block;
        file.write_at(positions.end - positions.begin - 1, {"\0", 1});
        for (uint64_t at = positions.begin, copied = 0; at < positions.end;) {
            const uint64_t offset = offset_at(at);
            const uint64_t rest = std::min(starts_[range_at(at) + 1], positions.end) - at;
            if (const uint64_t data = space_.next_data(offset); data > offset) {
                at += std::min(data - offset, rest);
                continue;
            }
            block.assign(std::min(rest, block_size), '\0');
            space_.read(offset, block);
            if (block.find_first_not_of('\0') != std::string::npos) {
                file.write_at(at - positions.begin, block);
                has_data = true;
            }
            at += block.size();
            // This pays for the search too.
            for (copied += block.size(); copied >= block_size; copied -= block_size) sink_.allow_seconds(1);
        }
        file.close();
        return has_data;
    }

    void search(Slice window) {
        const TemporaryFolder folder(scratch_), at_sectors(scratch_), anywhere(scratch_);
        const std::string data = folder / "data";
        copied_end_ = std::min(window.end + space_.overlap, size());
        if (!copy({window.begin, copied_end_}, data)) return;
        const CarvedFiles aligned =
            run_photorec(data, at_sectors, space_.is_disk ? PlainText::carved : PlainText::left);
        CarvedFiles all = aligned;
        if (!space_.is_disk) all.merge(run_foremost(data, anywhere));

        // A fetch has not seen the earlier windows, so it must not depend on them.
        const uint64_t taken_earlier = input_.scope == Scope::chosen ? 0 : taken_end_;
        taken_end_ = 0;
        for (const auto& [start, path] : all) {
            const uint64_t position = window.begin + start;
            if (position >= window.end) break;
            // PhotoRec gives each sector to one file, though one file may lie in a gap of another.
            if (aligned.contains(start) && (space_.is_disk || position >= taken_end_)) {
                take(path, position, position >= taken_earlier);
            } else if (position >= taken_end_) {
                sink_.allow_seconds(1);
                const TemporaryFolder trimmed(scratch_);
                if (const CarvedFiles files = run_photorec(path, trimmed, PlainText::left); files.contains(0))
                    take(files.at(0), position, position >= taken_earlier);
            }
        }
        taken_end_ = std::max(taken_end_, taken_earlier);
    }

    void take(const std::string& path, uint64_t position, bool is_new) {
        const File file = File::open_to_read(path);
        const Content content(file, file.size());
        const bool is_item_itself = !space_.is_disk && position == 0 && content.size() >= size();
        if (content.size() == 0 || is_item_itself) return;
        taken_end_ = std::max(taken_end_, position + content.size());
        const uint64_t offset = offset_at(position);
        if (!is_new || !is_wanted(offset, offset) || (space_.is_repeat && space_.is_repeat(offset, content)))
            return;

        std::string extension = path.substr(path.rfind('.') + 1);
        if (!std::ranges::all_of(extension, is_alphanumeric)) extension = "bin";
        sink_.begin_child({.locator = carved_bit | offset,
                           .name = fmt::format("carved/{}.{}", offset, extension),
                           .name_is_made_up = true,
                           .values = {{Field::flag, std::string(flags::carved)},
                                      {Field::property, make_property("offset", std::to_string(offset))}}});
        content.for_each_chunk([&](std::string_view bytes) { sink_.child_bytes(bytes); });
        const bool may_go_on = position + content.size() >= copied_end_ && copied_end_ < size();
        sink_.end_child(may_go_on ? Outcome{Status::partial, "it is too long to be carved whole"}
                                  : Outcome());
        ++result_.files;
    }

    const CarvingSpace& space_;
    const Input& input_;
    Sink& sink_;
    const std::string& scratch_;
    /// The position of each range, and then the end.
    std::vector<uint64_t> starts_ = {0};
    /// The end of what the programs see of the window in hand.
    uint64_t copied_end_ = 0;
    /// The end of the files found so far.
    uint64_t taken_end_ = 0;
    CarvingResult result_;
};

}  // namespace

CarvingResult carve(const CarvingSpace& space, const Input& input, Sink& sink) {
    return Carver(space, input, sink).run();
}

}  // namespace windrow::formats
