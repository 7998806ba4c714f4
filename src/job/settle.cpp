#include "job/settle.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/checksum.h"
#include "base/error.h"
#include "store/ledger.h"

namespace windrow {
namespace {

enum class Fate : uint8_t { present, gone, now_listed };

/// For a source that the job did not come across. It may only be hidden behind an unreadable folder.
Fate find_fate(const std::string& source, const SourceVersion& version) {
    struct stat status {};
    if (::lstat(source.c_str(), &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? Fate::gone : Fate::present;
    // A folder above it has become a link, so this is another file's second name.
    const std::string folder = source.substr(0, source.rfind('/') + 1);
    if (join_path(canonical_path(folder), base_name(source)) != source) return Fate::gone;
    if (!S_ISDIR(status.st_mode)) return Fate::present;
    return version.stamp.file_type == S_IFDIR ? Fate::now_listed : Fate::gone;
}

template <class Take>
void for_each_row(const std::vector<LedgerRows>& ranges, Take take) {
    for (const LedgerRows& range : ranges) {
        for (RowRef at = range.first; at.row < range.first.row + range.count(); ++at.row) take(at);
    }
}

/// An older version of the same bytes in which a password opened something that is locked in `newest`.
const VersionState* find_better_opened(const Index& index, const SourceHistory& history,
                                       const VersionState& newest) {
    if (!newest.any(&LedgerEntry::encrypted)) return nullptr;
    const auto older = std::ranges::find_if(history.versions, [&](const VersionState& each) {
        return &each != &newest && each.is_whole() && each.version.stamp.size == newest.version.stamp.size &&
               index.item(each.item()).digests.sha256 == index.item(newest.item()).digests.sha256;
    });
    if (older == history.versions.end()) return nullptr;
    std::set<ItemId> locked;
    for_each_row(newest.rows, [&](RowRef row) {
        if (index.status(row) == Status::encrypted) locked.insert(index.id(row));
    });
    bool was_opened = false;
    for_each_row(older->rows, [&](RowRef row) {
        was_opened |= !index.is_leading_part(row) && index.status(row) != Status::encrypted &&
                      locked.contains(index.id(row));
    });
    return was_opened ? &*older : nullptr;
}

class Remover {
  public:
    Remover(const Index& index, Manifest& manifest) : index_(index), manifest_(manifest) {
        for (const Segment& segment : index.segments()) sets_.push_back(segment.removed());
    }

    void remove(const std::vector<LedgerRows>& ranges) {
        for_each_row(ranges, [&](RowRef at) {
            if (index_.is_removed(at)) return;
            sets_[at.segment].insert(at.row);
            manifest_.segments[at.segment].removed_rows += 1;
            manifest_.segments[at.segment].removed_words += index_.words(at);
        });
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
        if (const VersionState* older =
                kept == nullptr ? nullptr : find_better_opened(index, history, *kept)) {
            kept = older;
            print_diagnostic(history.source +
                             " stays as it was indexed before, when a password opened more of it; give all "
                             "its passwords in one --passwords list");
        }
        if (kept != nullptr && kept->version.generation != state.generation &&
            !seen[kept->item().segment].contains(kept->item().row) && request.covers(history.source)) {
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
