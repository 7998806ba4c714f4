#include "pipeline/recovery/roots.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "base/error.h"
#include "extract/digest/sha256.h"
#include "extract/source/source_reader.h"
#include "index/read/collection_paths.h"
#include "index/read/journal.h"
#include "model/fresh_signature.h"
#include "pipeline/config/source_patterns.h"

namespace windrow::pipeline {
namespace {

namespace fs = std::filesystem;

/// These bound the search for a moved root, which costs a round trip to a file server for each guess.
constexpr size_t most_vanished_roots = 32;
constexpr size_t most_places = 32;
constexpr size_t most_samples = 32;

/// An empty folder is what a disk leaves that is now mounted elsewhere.
bool has_vanished(const std::string& path) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    return status.type() == fs::file_type::not_found || fs::is_symlink(status) ||
           (fs::is_directory(status) && fs::is_empty(path, error));
}

struct Sample {
    Item file;
    int64_t modified;

    /// A large file is known by its time alone.
    bool is_at(const std::string& path) const {
        constexpr uint64_t largest_read = uint64_t{16} << 20;
        const std::optional<FileSignature> now = fresh_signature(path);
        if (!now || now->size != file.size || base_name(path) != base_name(file.source)) return false;
        if (now->modified == modified) return true;
        if (now->file_type != S_IFREG || now->size > largest_read) return false;
        try {
            const File opened = extract::open_source(path);
            return extract::sha256_of({opened, now->size}) == file.digests.sha256;
        } catch (const std::runtime_error&) {
            // The job will report it.
            return false;
        }
    }
};

/// The first few sources that are a root or lie in it.
std::vector<Sample> sample_sources(const index::Index& index, const std::string& root) {
    std::vector<Sample> samples;
    const auto take = [&](const index::SourceHistory& history) {
        const index::VersionState* current = history.current();
        if (current != nullptr && current->version.signature.size > 0 && is_within(history.source, root))
            samples.push_back({index.item(current->item()), current->version.signature.modified});
        return samples.size() < most_samples;
    };
    const std::string key =
        analysis::make_key(analysis::Space::source, index::recorded_path(index.places().moves, root));
    index::for_each_source(index, take, KeyRange::exactly(key));
    index::for_each_source(index, take, KeyRange::starting_with(join_path(key, {})));
    return samples;
}

/// Where a root may be now: at an input or above one, or below one with the last names that it had.
std::set<std::string> guess_places(const JobRequest& request, const std::string& root) {
    std::set<std::string> places;
    for (const std::string& input : request.inputs | std::views::take(most_places)) {
        if (is_url(input)) continue;
        places.insert(input);
        any_place_above(input, [&](std::string_view above) { return !places.emplace(above).second; });
        for (size_t slash = 0; slash != std::string::npos; slash = root.find('/', slash + 1))
            places.insert(join_path(input, root.substr(slash + 1)));
    }
    places.erase(root);
    return places;
}

/// Whether most of a root's samples are at `place` too, and the job would add some of them.
bool would_double(const JobRequest& request, const index::Index& index, const std::string& root,
                  const std::vector<Sample>& samples, const std::string& place) {
    size_t found = 0;
    bool adds_one = false;
    for (const Sample& sample : samples) {
        const std::string path = index::rebased(sample.file.source, root, place);
        if (!sample.is_at(path)) continue;
        ++found;
        adds_one =
            adds_one || (request.covers(path) && index::read_history(index, path).current() == nullptr);
    }
    return adds_one && 4 * found >= 3 * samples.size();
}

void warn_of_copy(const std::string& place, const std::string& root) {
    print_diagnostic(
        fmt::format("{} seems to be a copy of {}, so its files will be in the index twice", place, root));
}

/// Files are left out if they are many.
void add_roots_of(const JobRequest& request, std::vector<index::Root>& roots) {
    // A file's own name is its collection path anyway, and the journal keeps its custodian.
    constexpr size_t most_roots_with_files = 256;
    std::set<std::string> paths(request.inputs.begin(), request.inputs.end());
    for (const JobInput& input : request.settings.inputs) paths.insert(input.path);
    const bool keeps_files = roots.size() + paths.size() <= most_roots_with_files;
    std::vector<index::Root> given;
    for (const std::string& path : paths) {
        if (std::error_code error; keeps_files || is_url(path) || fs::is_directory(path, error)) {
            given.push_back({path, std::string(base_name(path)), custodian_for(request.settings, path),
                             timezone_for(request.settings, path)});
        }
    }
    index::add_roots(roots, given);
}

void refuse_moved_roots(const JobRequest& request, const index::Index& index,
                        const std::vector<std::string>& unfinished) {
    const index::RootFinder finder(index.places().roots);
    size_t vanished = 0;
    for (const index::Root& root : index.places().roots | std::views::reverse) {
        if (is_url(root.path) || !has_vanished(root.path)) continue;
        if (++vanished > most_vanished_roots) return;
        const std::vector<Sample> samples = sample_sources(index, root.path);
        // A stopped job's files are not in the journal yet, so only the name can tell.
        const bool goes_by_name = samples.empty() && std::ranges::count(unfinished, root.path) > 0;
        for (const std::string& place : guess_places(request, root.path)) {
            if (has_vanished(place)) continue;
            if (goes_by_name ? base_name(place) != base_name(root.path) || !request.covers(place)
                             : !would_double(request, index, root.path, samples, place))
                continue;
            const std::string& custodian = custodian_for(request.settings, place);
            if (custodian.empty() || custodian == finder.inherited(root.path, &index::Root::custodian)) {
                throw Error(
                    fmt::format("{0} has gone, and {1} seems to be its new place: first run `windrow move "
                                "{2} {0} {1}`, or give another --custodian to index it as a second copy",
                                root.path, place, request.index));
            }
            warn_of_copy(place, root.path);
            break;
        }
    }
}

/// A job file may still name the place from which the sources were copied.
void warn_of_old_places(const JobRequest& request, const index::Index& index) {
    const std::span<const index::Move> moves = index.places().moves;
    for (size_t number = moves.size() - std::min(moves.size(), most_vanished_roots); number < moves.size();
         ++number) {
        const std::string& from = moves[number].from;
        if (is_url(from) || has_vanished(from)) continue;
        const std::string now = index::present_path(moves, index::recorded_path(moves.first(number), from));
        if (now != from && would_double(request, index, now, sample_sources(index, now), from))
            warn_of_copy(from, now);
    }
}

}  // namespace

index::Places find_places(const JobRequest& request, const index::Transaction& transaction,
                          const std::vector<std::string>& unfinished) {
    index::Manifest manifest = transaction.committed();
    index::Places& places = manifest.places = transaction.places_so_far();
    if (!places.has_roots) places.roots = index::roots_of({request.index, manifest});
    places.has_roots = true;
    if (request.kind != JobKind::index) return places;
    const index::Index index(request.index, manifest);
    refuse_moved_roots(request, index, unfinished);
    warn_of_old_places(request, index);
    add_roots_of(request, places.roots);
    return places;
}

}  // namespace windrow::pipeline
