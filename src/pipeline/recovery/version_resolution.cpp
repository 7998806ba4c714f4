#include "pipeline/recovery/version_resolution.h"

#include <sys/stat.h>

#include <algorithm>
#include <cassert>
#include <tuple>

namespace windrow::pipeline {
namespace {

using State = VersionFacts::State;

/// Null if no whole version fits.
template <class Fits>
const VersionFacts* newest_whole(const SourceFacts& source, Fits fits) {
    const VersionFacts* found = nullptr;
    for (const VersionFacts& each : source.versions) {
        if (each.state == State::whole && (found == nullptr || each.generation > found->generation) &&
            fits(each))
            found = &each;
    }
    return found;
}

/// If storage failed while `kept` was read: the last version that was read without a failure, or else the one
/// that got furthest. Otherwise `kept`.
const VersionFacts* best_read(const SourceFacts& source, const VersionFacts* kept) {
    if (!kept->has_read_failure || kept->signature.file_type != S_IFREG) return kept;
    const auto is_clean = [](const VersionFacts& each) { return each.sha256 && !each.has_read_failure; };
    if (const VersionFacts* clean = newest_whole(source, is_clean)) return clean;
    const auto reach = [](const VersionFacts& each) {
        return std::tuple(static_cast<bool>(each.sha256), each.rows, each.generation);
    };
    for (const VersionFacts& each : source.versions) {
        if (each.state == State::whole && reach(each) > reach(*kept)) kept = &each;
    }
    return kept;
}

/// The previous version of the same bytes, if it opened an item that is locked in `kept`. Otherwise `kept`.
const VersionFacts* best_opened(const SourceFacts& source, const VersionFacts* kept) {
    const VersionFacts* older = newest_whole(source, [&](const VersionFacts& each) {
        return each.generation < kept->generation && each.signature.size == kept->signature.size &&
               each.sha256 == kept->sha256;
    });
    if (older == nullptr) return kept;
    const auto was_opened = [&](const ItemId& id) { return older->opened.contains(id); };
    bool has_lost = std::ranges::any_of(kept->locked, was_opened);
    // Other readers may number the items differently, or find more of them encrypted. So the number of locked
    // items counts too, and nothing counts unless a password may be missing now.
    if (older->readers != kept->readers) {
        has_lost = (has_lost || kept->locked.size() > older->locked.size()) && older->passwords != 0 &&
                   older->passwords != kept->passwords;
    }
    return has_lost ? older : kept;
}

/// A folder has an item only while it cannot be listed. If even `stat` failed, it was taken for a file.
bool may_be_folder(const VersionFacts& version) {
    return version.signature.file_type == S_IFDIR || version.signature == FileSignature{.file_type = S_IFREG};
}

bool is_gone(const VersionFacts& version, Presence presence) {
    return presence == Presence::nothing || (presence == Presence::folder && !may_be_folder(version));
}

}  // namespace

std::optional<Resolution> resolve_versions(const SourceFacts& source) {
    assert(!source.versions.empty());
    const VersionFacts& newest = *std::ranges::max_element(source.versions, {}, &VersionFacts::generation);
    const VersionFacts* current = newest_whole(source, [](const VersionFacts&) { return true; });
    Resolution resolution;
    if (newest.state == State::unfinished && newest.has_new_rows) {
        if (!source.presence) return std::nullopt;
        if (!is_gone(newest, *source.presence)) {
            resolution.dropped = Resolution::Dropped::half_read;
        } else if (current == nullptr) {
            resolution.dropped = Resolution::Dropped::gone_while_read;
        }
    }
    if (current == nullptr) return resolution;

    const VersionFacts* readable = best_read(source, current);
    const VersionFacts* kept = best_opened(source, readable);
    resolution.kept = kept->generation;
    resolution.avoids_failed_read = readable != current;
    resolution.avoids_locked_items = kept != readable;

    const bool was_found = newest.generation == source.job_generation || kept->was_found_unchanged ||
                           (source.is_object && newest.has_new_rows);
    if (was_found) return resolution;
    if (!source.presence) return std::nullopt;
    resolution.is_gone = is_gone(*kept, *source.presence);
    // A folder that can be listed now is replaced by its files.
    if (resolution.is_gone ? source.prunes : source.presence == Presence::folder) resolution.kept.reset();
    return resolution;
}

}  // namespace windrow::pipeline
