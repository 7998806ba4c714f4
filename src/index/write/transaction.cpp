#include "index/write/transaction.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "index/format/places.h"
#include "index/format/unfinished.h"
#include "index/write/undo_record.h"

namespace windrow::index {
namespace {

std::string refusal_for(const std::string& index) {
    return "another job is writing to " + index;
}

/// The claim keeps writers apart. This flock adds to it where locks work: it lasts while a job is suspended.
File lock_marker(const std::string& index) {
    File marker = File::open(join_path(index, layout::marker), O_RDWR);
    // The ranks of a job that was just killed can take a second or two to go.
    constexpr int attempts = 30;
    for (int attempt = 1; ::flock(marker.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ++attempt) {
        if (attempt == attempts) throw ClaimRefused(refusal_for(index));
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return marker;
}

void add_paths(std::set<std::string>& paths, const Manifest& manifest) {
    for (const SegmentRecord& segment : manifest.segments) paths.insert(segment.folder());
    for (const StoredFile& file : manifest.files()) paths.insert(file.path);
}

/// What holds the files of `paths` after a move.
std::vector<std::string> after_move(const std::vector<std::string>& paths, const Move& move) {
    std::set<std::string> moved;
    for (const std::string& path : paths) {
        moved.insert(is_within(path, move.from) ? rebased(path, move.from, move.to) : path);
        if (is_within(move.from, path) && !is_within(move.to, path)) moved.insert(move.to);
    }
    return {moved.begin(), moved.end()};
}

/// Gives each name in the data folders, with its path from the index's folder.
template <class Take>
void for_each_data_file(const std::string& index, Take take) {
    for (const std::string_view folder : layout::data_folders) {
        for (const std::string& name : list_folder(join_path(index, folder)))
            take(name, join_path(folder, name));
    }
}

}  // namespace

uint64_t generation_in(const std::string& name) {
    return std::strtoull(name.c_str(), nullptr, 10);
}

uint32_t use_umask_of(const std::string& index) {
    struct stat status {};
    if (::stat(index.c_str(), &status) != 0) throw SystemError("examine", index);
    const uint32_t mask = ~status.st_mode & (S_IRWXG | S_IRWXO);
    ::umask(mask);
    return mask;
}

Transaction::Transaction(std::string index)
    : index_(std::move(index)), marker_(lock_marker(index_)), claim_(index_, refusal_for(index_)) {
    find_newest_manifest();
    side_columns_ = committed_.side_columns;
    // An index that had no claim, such as one of Windrow 0.4, shows its jobs only in the names of their
    // files.
    uint64_t latest = committed_.generation;
    for_each_data_file(index_, [&](const std::string& name, const std::string&) {
        latest = std::max(latest, generation_in(name));
    });
    const ClaimState state = claim_.change([&](ClaimState& next) {
        next.manifest = committed_.generation;
        next.finished = std::max(next.finished, committed_.generation);
        next.job = std::max(next.job, latest);
    });
    if (state.needs_rollback()) roll_back();
}

void Transaction::find_newest_manifest() {
    const ClaimState state = claim_.state();
    // A job has committed once the claim says so, even if it died before it published its manifest.
    if (state.manifest > 0 && await_file(staged_manifest(index_, state.manifest), {}, Patience::none))
        publish_manifest(index_, state.manifest);
    if (state.job != state.manifest) remove_tree(staged_manifest(index_, state.job));

    const std::string path = join_path(index_, layout::manifest);
    const bool is_newest = look_again_until(path, Patience::full, [&] {
        committed_ = read_manifest_file(index_).value_or(Manifest());
        return committed_.generation >= state.manifest;
    });
    if (is_newest) return;
    throw Error(
        fmt::format("{} is missing or older than the commit of job {}, so nothing was changed. To restore "
                    "an index from a backup, copy the backup into an empty folder",
                    path, state.manifest));
}

void Transaction::begin(uint64_t job, const std::vector<std::string>& inputs, std::vector<std::string> others,
                        const std::string& scratch_root) {
    const ClaimState before = claim_.state();
    const std::optional<UndoRecord> earlier =
        before.job == before.finished ? std::nullopt : read_undo_record(index_);
    // No later job would find the old scratch, which holds the sources' text.
    if (earlier && earlier->has_scratch_of(index_) && earlier->scratch_root != scratch_root)
        remove_tree(earlier->scratch_root);
    write_undo_record(
        index_, {index_, scratch_root, earlier ? earlier->unfinished_at_commit : read_unfinished(index_),
                 others, earlier ? earlier->roots : std::vector<UndoRecord::StoredRoot>()});
    claim_.change([&](ClaimState& next) {
        // The earlier job was cancelled a moment ago. This one has adopted its work, so it is cancelled too.
        if (next.needs_rollback()) next.discarded = next.cancelled = job;
        next.starting = 0;
        next.job = job;
        next.status_error = 0;
    });
    claim_.sync();
    scratch_root_ = scratch_root;
    others_unfinished_ = others;
    others.insert(others.end(), inputs.begin(), inputs.end());
    write_unfinished(index_, others);
}

Places Transaction::places_so_far() const {
    Places places = committed_.places;
    const ClaimState state = claim_.state();
    const std::optional<UndoRecord> stopped =
        state.job == state.finished ? std::nullopt : read_undo_record(index_);
    if (stopped && !stopped->roots.empty()) {
        places.roots.assign(stopped->roots.begin(), stopped->roots.end());
        places.has_roots = true;
    }
    return places;
}

void Transaction::note_places(const Places& places) {
    std::optional<UndoRecord> record = read_undo_record(index_);
    if (!record || (record->roots.empty() && pack(places) == pack(committed_.places))) return;
    record->roots.clear();
    for (const Root& root : places.roots) record->roots.push_back({root});
    write_undo_record(index_, *record);
}

void Transaction::put_side_column(SideColumnRecord column) {
    // Rolling back and deleting unneeded files both go by the job in a file's name.
    assert(std::ranges::all_of(column.shards, [&](const ShardRecord& shard) {
        return generation_in(std::string(base_name(shard.file.path))) == claim_.state().job;
    }));
    std::ranges::sort(column.shards, {}, &ShardRecord::first_key);
    remove_side_column(column.name);
    side_columns_.push_back(std::move(column));
}

void Transaction::remove_side_column(std::string_view name) {
    std::erase_if(side_columns_, [&](const SideColumnRecord& column) { return column.name == name; });
}

bool Transaction::commit(Manifest manifest, bool purges) {
    manifest.side_columns = side_columns_;
    // An older manifest is replaced even if nothing has changed. This job has written other files in their
    // current versions, so an earlier release must refuse the whole index.
    const bool is_new = pack(manifest.segments) != pack(committed_.segments) ||
                        pack(side_columns_) != pack(committed_.side_columns) ||
                        manifest.schema.cull.priority != committed_.schema.cull.priority ||
                        pack(manifest.places) != pack(committed_.places) ||
                        committed_.version < current_version(FileKind::manifest) ||
                        !has_right_stub(index_, manifest);
    if (is_new) stage_manifest(index_, manifest);
    if (manifest.places.moves.size() > committed_.places.moves.size()) {
        // Until it is known whether this job commits, a path is unfinished at both of its places.
        std::vector<std::string> both = others_unfinished_;
        others_unfinished_ = after_move(both, manifest.places.moves.back());
        both.insert(both.end(), others_unfinished_.begin(), others_unfinished_.end());
        write_unfinished(index_, both);
    }
    // This swap is the commit. It fails for a job that has lost the claim, and it settles a race with
    // `cancel`.
    const ClaimState state = claim_.change([&](ClaimState& next) {
        if (next.needs_rollback()) return;
        next.finished = next.job;
        if (is_new) next.manifest = manifest.generation;
    });
    if (state.needs_rollback()) return false;
    claim_.sync();
    if (is_new) {
        publish_manifest(index_, manifest.generation);
        write_stub(index_, manifest);
    }
    write_unfinished(index_, others_unfinished_);

    std::set<std::string> needed;
    if (!purges) add_paths(needed, committed_);
    add_paths(needed, manifest);
    // A later job's files are left alone, in case this one stalls here and loses the claim.
    for_each_data_file(index_, [&](const std::string& name, const std::string& path) {
        if (!needed.contains(path) && generation_in(name) <= state.job) remove_tree(join_path(index_, path));
    });
    claim_.renew();
    for (const std::string& path : {scratch_root_, join_path(index_, layout::scratch),
                                    join_path(index_, layout::first_schema), join_path(index_, layout::undo)})
        remove_tree(path);
    return true;
}

bool Transaction::roll_back() {
    // The mark comes first, so that the next writer completes a rollback that is cut short.
    const ClaimState state = claim_.change([](ClaimState& next) {
        if (next.job > next.finished) next.discarded = next.job;
    });
    if (!state.needs_rollback()) return false;
    claim_.sync();

    // Deleting comes before writing, as the disk may be full.
    for_each_data_file(index_, [&](const std::string& name, const std::string& path) {
        if (generation_in(name) > state.manifest && generation_in(name) <= state.job)
            remove_tree(join_path(index_, path));
    });
    remove_tree(staged_manifest(index_, state.job));
    remove_tree(join_path(index_, layout::scratch));
    remove_tree(join_path(index_, layout::first_schema));
    if (const std::optional<UndoRecord> record = read_undo_record(index_)) {
        if (record->has_scratch_of(index_)) remove_tree(record->scratch_root);
        std::set<std::string> paths(record->unfinished_at_commit.begin(), record->unfinished_at_commit.end());
        paths.insert(record->others_unfinished.begin(), record->others_unfinished.end());
        write_unfinished(index_, {paths.begin(), paths.end()});
    }
    claim_.change([](ClaimState& next) { next.finished = next.job; });
    remove_tree(join_path(index_, layout::undo));
    return true;
}

}  // namespace windrow::index
