#include "search/relations/arrivals.h"

#include <algorithm>

#include "base/checksum.h"
#include "index/read/journal.h"

namespace windrow::search {
namespace {

uint64_t arrival_in(const index::SourceHistory& history) {
    const index::VersionState* current = history.current();
    return current == nullptr ? 0 : current->version.arrival;
}

}  // namespace

Arrivals::Arrivals(const index::Index& index)
    : index_(index), has_one_commit_(std::ranges::all_of(index.segments(), [](const index::Segment& each) {
          return each.record().generation == 1;
      })) {}

uint64_t Arrivals::of(const std::string& source) const {
    if (has_one_commit_) return 0;
    const uint64_t key = hash64(source);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;

    // A look-up unpacks a block of the journal, so for many it is cheaper to read it all once.
    constexpr uint64_t rows_for_each_lookup = 200;
    if (!has_read_all_ && known_.size() > 1 + index_.live_rows() / rows_for_each_lookup) {
        index::for_each_source(index_, [&](const index::SourceHistory& history) {
            known_[hash64(history.source)] = arrival_in(history);
            return true;
        });
        has_read_all_ = true;
        return of(source);
    }
    return known_[key] = arrival_in(index::read_history(index_, source));
}

}  // namespace windrow::search
