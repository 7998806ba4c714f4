#include "pipeline/recovery/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <random>

#include "base/checksum.h"
#include "base/error.h"
#include "base/shared_files.h"
#include "index/format/unfinished.h"
#include "index/tags/tag_writer.h"
#include "index/write/invert/run.h"
#include "index/write/undo_record.h"
#include "model/url.h"
#include "pipeline/recovery/roots.h"

namespace windrow::pipeline {
namespace fs = std::filesystem;
namespace {

constexpr size_t index_name_size = 16;
constexpr std::string_view replacement_mark = "-anew";

fs::perms folder_permissions(const std::string& readers) {
    return static_cast<fs::perms>(readers == "all" ? 0755 : readers == "group" ? 0750 : 0700);
}

/// Also of all below a folder. `path` has no symbolic link in it.
void set_permissions(const std::string& path, fs::perms permissions) {
    try {
        // A folder keeps its set-group-id bit, by which a project's files get the project's group.
        std::error_code error;
        const fs::file_status status = fs::symlink_status(path, error);
        if (fs::is_directory(status))
            fs::permissions(path, permissions | (status.permissions() & fs::perms::set_gid), error);
        if (fs::is_regular_file(status))
            fs::permissions(path, permissions & static_cast<fs::perms>(0666), error);
        if ((errno = error.value()) != 0) throw SystemError("set the permissions of", path);
        if (!fs::is_directory(status)) return;
        for (const std::string& name : list_folder(path)) {
            if (name == index::layout::tags || name == index::layout::has_tags) {
                index::set_tag_permissions(join_path(path, name), static_cast<uint32_t>(permissions));
            } else {
                set_permissions(join_path(path, name), permissions);
            }
        }
    } catch (const SystemError& error) {
        // Names vanish meanwhile: the claim's file, and the temporary folders of jobs that try to start.
        if (!is_absence(error.code())) throw;
    }
}

bool is_replacement(const std::string& name) {
    return name.find(replacement_mark) != std::string::npos;
}

/// Makes the folder an index, unless it is one. Other jobs may be doing the same.
const std::string& prepare_folder(const std::string& index, const std::string& readers) {
    const std::string marker = join_path(index, index::layout::marker);
    const auto has_marker = [&] { return await_file(marker, std::nullopt, Patience::none); };
    if (!has_marker()) {
        const bool is_in_use = path_exists(index) && !(fs::is_directory(index) && list_folder(index).empty());
        if (is_in_use && !has_marker())
            throw Error(index + " exists and is not a Windrow index; give -o a new or empty folder");
        make_folders(parent_folder(index));
        ::umask(0077);
        make_folders(index);
        if (!is_in_use) set_permissions(index, folder_permissions(readers));
        index::use_umask_of(index);
        File::open(marker, O_RDWR | O_CREAT).close();
    }
    index::use_umask_of(index);
    return index;
}

/// The index's random name, which its first writer makes.
std::string name_index(const std::string& index) {
    const std::string marker = join_path(index, index::layout::marker);
    std::string name;
    read_latest(marker, [&](const std::string& bytes) { name = bytes.substr(0, index_name_size); });
    if (name.size() == index_name_size) return name;
    std::random_device random;
    name = fmt::format("{:08x}{:08x}", random(), random());
    File file = File::open(marker, O_WRONLY);
    file.write_at(0, name + '\n');
    file.finish();
    return name;
}

}  // namespace

std::string JobState::scratch() const {
    return join_path(scratch_root, fmt::format("{:04}", generation));
}

std::string JobState::name(uint64_t number) const {
    return is_reindex ? replacement_name(number) : fmt::format("{:04}-{:04}", generation, number);
}

std::string JobState::replacement_name(uint64_t number) const {
    return fmt::format("{:04}-{:04}{}", generation, number, replacement_mark);
}

Workspace::Workspace(const JobRequest& request)
    : index_(request.index), transaction_(prepare_folder(index_, request.settings.readers)) {
    try {
        begin(request);
    } catch (const SystemError& error) {
        record_failure(request, error.what());
        throw;
    }
}

void Workspace::begin(const JobRequest& request) {
    const Settings& settings = request.settings;
    // Copies of an index have the same name, and may be given the same --scratch.
    const std::string name = fmt::format("{}-{:08x}", name_index(index_), hash64(index_) >> 32);
    // Readers are shut out at once, but let in only by the commit, as the job may be cancelled.
    if (!settings.readers.empty())
        set_permissions(index_, folder_permissions(settings.readers) & fs::status(index_).permissions());
    state_.umask = index::use_umask_of(index_);
    state_.is_reindex = request.kind == JobKind::reindex;
    if (!state_.is_reindex) index::claim_schema(index_, settings.schema());
    state_.scratch_root = settings.scratch.empty() ? join_path(index_, index::layout::scratch)
                                                   : join_path(settings.scratch, "windrow-" + name);
    const bool is_move = request.kind == JobKind::move;
    // A move needs no scratch of its own, and must not cost a stopped job the work that it saved there.
    if (const auto stopped = is_move ? index::read_undo_record(index_) : std::nullopt;
        stopped && stopped->index == index_ && path_exists(stopped->scratch_root))
        state_.scratch_root = stopped->scratch_root;
    find_earlier_work();
    // `reindex` would throw an unfinished job's work away, and `ocr` would take it for part of the index. But
    // `ocr` may go on with its own work, which leaves no path unfinished.
    const std::vector<std::string> unfinished = index::read_unfinished(index_);
    const bool is_in_the_way =
        state_.is_reindex || (request.kind != JobKind::index && !is_move && !unfinished.empty());
    if (is_in_the_way &&
        (state_.segments.size() > state_.committed_segments || !state_.leftover_runs.empty())) {
        throw Error(index_ +
                    " holds the work of a job that did not finish: run that again first, or discard "
                    "it with `windrow cancel`");
    }

    state_.places = find_places(request, transaction_, unfinished);

    std::vector<std::string> others;
    for (const std::string& path : unfinished) {
        // A path that is no more can never be finished.
        if (std::error_code error;
            !request.covers(path) && (is_move || is_url(path) || fs::exists(path, error) || error))
            others.push_back(path);
    }
    transaction_.begin(state_.generation, request.inputs, std::move(others), state_.scratch_root);
    transaction_.note_places(state_.places);
    for (const std::string_view folder : index::layout::data_folders) make_folders(join_path(index_, folder));
    // The job's own folder comes last: a rank that sees it sees the others.
    for (const std::string& folder :
         {state_.spills(), state_.in_hand_notes(), state_.parser_scratch(), state_.scratch()})
        make_folders(folder);
    state_.in_hand_at_crash = gather_items_in_hand(state_.in_hand_notes());
    // Whoever may read the index, nobody else has business with its scratch.
    fs::permissions(state_.scratch_root, fs::perms::group_all | fs::perms::others_all,
                    fs::perm_options::remove);
}

void Workspace::find_earlier_work() {
    const index::Manifest& committed = transaction_.committed();
    const index::ClaimState claim = transaction_.claim().state();
    state_.segments = committed.segments;
    state_.side_columns = committed.side_columns;
    state_.committed_generation = committed.generation;
    state_.committed_segments = committed.segments.size();
    std::set<std::string> merged_runs;
    for (const index::SegmentRecord& segment : committed.segments) {
        for (const index::StoredFile& file : segment.files()) index::locate(index_, file);
        for (const index::RunRecord& run : segment.runs) merged_runs.insert(run.name);
    }

    // Ranks can outlive their job for a moment, and leave files after its rollback.
    const uint64_t last_finished = std::max(committed.generation, claim.discarded);
    for (const std::string_view folder : index::layout::data_folders) {
        for (const std::string& name : list_folder(join_path(index_, folder))) {
            if (index::generation_in(name) <= last_finished) continue;
            if (is_replacement(name)) {
                remove_tree(join_path(join_path(index_, folder), name));
            } else if (folder == index::layout::segments) {
                adopt_segment(name, merged_runs);
            }
        }
    }

    // This node may have cached the scratch folder of a job that has since removed it.
    revalidate(state_.scratch_root);
    uint64_t latest = claim.job;
    for (const std::string& job : list_folder(state_.scratch_root)) {
        latest = std::max(latest, index::generation_in(job));
        if (index::generation_in(job) <= last_finished) continue;
        const std::string folder = join_path(state_.scratch_root, job);
        for (const std::string& name : list_folder(folder)) {
            if (name.ends_with(index::run_suffix) && !is_replacement(name) &&
                !merged_runs.contains(name.substr(0, name.size() - index::run_suffix.size())))
                state_.leftover_runs.push_back(join_path(folder, name));
        }
    }
    state_.generation = latest + 1;
}

/// Takes over an uncommitted segment, if it is whole and no other segment has its runs.
void Workspace::adopt_segment(const std::string& name, std::set<std::string>& merged_runs) {
    const std::string folder = join_path(join_path(index_, index::layout::segments), name);
    try {
        const std::optional<index::SegmentRecord> segment =
            index::read_segment_record(join_path(folder, index::layout::segment_record));
        if (!segment) return;
        std::vector<std::string> runs = segment->joined_runs;
        for (const index::RunRecord& run : segment->runs) runs.push_back(run.name);
        if (std::ranges::any_of(runs, [&](const std::string& run) { return merged_runs.contains(run); }))
            return;
        merged_runs.insert(runs.begin(), runs.end());
        state_.segments.push_back(*segment);
    } catch (const DamageError& error) {
        print_diagnostic(fmt::format("{}; that work will be done again", error.what()));
    }
}

void Workspace::record_failure(const JobRequest& request, const std::string& error) {
    const int64_t now = std::time(nullptr);
    try {
        index::write_job_status(index_, {.state = index::JobStatus::State::failed,
                                         .command = request.command(),
                                         .error = error,
                                         .host = index::host_name(),
                                         .started = now,
                                         .updated = now,
                                         .settings = request.listed_settings});
    } catch (const SystemError& failure) {
        transaction_.claim().release(failure.code());
    }
}

bool Workspace::commit(const JobRequest& request, const index::Manifest& manifest, bool purges) {
    if (!transaction_.commit(manifest, purges)) return false;
    const std::string& readers = request.settings.readers;
    if (!readers.empty() &&
        (fs::status(index_).permissions() & fs::perms::all) != folder_permissions(readers))
        set_permissions(index_, folder_permissions(readers));
    return true;
}

uint64_t Workspace::disk_in_use() const {
    uint64_t bytes = 0;
    for (const index::SegmentRecord& segment : state_.segments) {
        for (const index::StoredFile& file : segment.files()) bytes += file.size;
    }
    // Only an estimate is wanted, and the last job's files may be vanishing as its ranks end.
    std::error_code error;
    for (fs::recursive_directory_iterator entry(state_.scratch_root, error);
         !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
        std::error_code is_no_file;
        if (const uint64_t size = entry->file_size(is_no_file); !is_no_file) bytes += size;
    }
    return bytes;
}

void Workspace::remove_old_scratch() const {
    for (const std::string& job : list_folder(state_.scratch_root)) {
        if (index::generation_in(job) > 0 && index::generation_in(job) < state_.generation)
            remove_tree(join_path(state_.scratch_root, job));
    }
}

}  // namespace windrow::pipeline
