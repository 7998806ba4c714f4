#include "job/settle.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/checksum.h"
#include "store/ledger.h"

namespace windrow {
namespace {

bool is_input(const JobRequest& request, std::string_view source) {
    const auto is_given = [&](std::string_view path) {
        return std::ranges::binary_search(request.inputs, path);
    };
    return is_given(source) || any_folder_above(source, is_given);
}

enum class Fate : uint8_t { present, gone, now_listed };

/// For a source that the job did not come across. It may only be hidden behind an unreadable folder.
Fate find_fate(const std::string& source, const SourceVersion& version) {
    struct stat status {};
    if (::lstat(source.c_str(), &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? Fate::gone : Fate::present;
    if (!S_ISDIR(status.st_mode)) return Fate::present;
    return version.stamp.file_type == S_IFDIR ? Fate::now_listed : Fate::gone;
}

class Remover {
  public:
    Remover(const Index& index, Manifest& manifest) : index_(index), manifest_(manifest) {
        for (const Segment& segment : index.segments()) sets_.push_back(segment.removed());
    }

    void remove(const std::vector<LedgerRows>& ranges) {
        for (const LedgerRows& range : ranges) {
            SegmentRecord& segment = manifest_.segments[range.first.segment];
            for (RowRef at = range.first; at.row < range.first.row + range.count(); ++at.row) {
                if (index_.is_removed(at)) continue;
                sets_[at.segment].insert(at.row);
                segment.removed_rows += 1;
                segment.removed_words += index_.words(at);
            }
        }
    }

    void write_sets() {
        for (size_t number = 0; number < sets_.size(); ++number) {
            SegmentRecord& segment = manifest_.segments[number];
            if (segment.removed_rows == index_.segments()[number].record().removed_rows) continue;
            const std::string bytes = sets_[number].encode();
            const std::string name = fmt::format("{:04}-of-{}.bitmap", manifest_.generation, segment.name);
            segment.removed = {join_path(layout::removed, name), bytes.size(), checksum_pages(bytes, 0)};
            replace_file(join_path(index_.folder(), segment.removed.path), bytes);
        }
    }

  private:
    const Index& index_;
    Manifest& manifest_;
    std::vector<RowSet> sets_;
};

}  // namespace

Settlement settle(const JobRequest& request, const JobState& state, const std::vector<RowRef>& unchanged) {
    constexpr size_t most_examples = 5;
    Settlement settlement{{state.generation, state.segments}};
    const Index index(request.index, settlement.manifest);
    std::vector<RowSet> seen(state.segments.size());
    for (const RowRef row : unchanged) seen[row.segment].insert(row.row);

    Remover remover(index, settlement.manifest);
    for_each_source(index, [&](const SourceHistory& history) {
        const VersionState* kept = history.current();
        if (kept != nullptr && kept->version.generation != state.generation &&
            !seen[kept->item().segment].contains(kept->item().row) && is_input(request, history.source)) {
            const Fate fate = find_fate(history.source, kept->version);
            if (fate == Fate::gone && ++settlement.gone <= most_examples)
                settlement.gone_examples.push_back(history.source);
            if (fate == Fate::now_listed || (fate == Fate::gone && request.settings.prune)) kept = nullptr;
        }
        for (const VersionState& version : history.versions) {
            remover.remove(version.repeats);
            if (&version != kept) remover.remove(version.rows);
        }
        return true;
    });
    remover.write_sets();
    return settlement;
}

}  // namespace windrow
