#include "job/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/serial.h"
#include "invert/run.h"
#include "model/url.h"
#include "store/unfinished.h"

namespace windrow {
namespace fs = std::filesystem;
namespace {

constexpr std::array data_folders = {layout::catalog, layout::text, layout::segments, layout::removed};
constexpr size_t index_name_size = 16;
constexpr std::string_view reindex_mark = "-anew";

void take_lock(const File& marker, const std::string& index) {
    // The ranks of a job that was just killed can take a second or two to go.
    constexpr int attempts = 30;
    for (int attempt = 1; ::flock(marker.descriptor(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
        if (errno != EWOULDBLOCK) {
            return print_diagnostic(
                fmt::format("{}; see that no other job writes to it", SystemError("lock", index).what()));
        }
        if (attempt == attempts) throw Error("another job is writing to " + index);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

/// Some file systems keep their locks to one node, so a job elsewhere shows only by its status going on.
void check_other_nodes(const std::string& index) {
    const auto running_elsewhere = [&]() -> std::optional<JobStatus> {
        try {
            std::optional<JobStatus> status = read_job_status(index);
            if (status && status->state == JobStatus::State::running && status->host != host_name())
                return status;
        } catch (const DamageError&) {
            // A job that lived would have written it anew.
        }
        return std::nullopt;
    };
    const std::optional<JobStatus> before = running_elsewhere();
    if (!before) return;
    std::this_thread::sleep_for(std::chrono::seconds(3 + before->ranks.size() / 250));
    if (const std::optional<JobStatus> after = running_elsewhere();
        after && after->updated != before->updated)
        throw Error(fmt::format("another job is writing to {}, from {}", index, after->host));
}

fs::perms folder_permissions(const std::string& readers) {
    return static_cast<fs::perms>(readers == "all" ? 0755 : readers == "group" ? 0750 : 0700);
}

void set_permissions(const std::string& index, fs::perms permissions) {
    const auto set = [&](const fs::path& path) {
        // A folder keeps its set-group-id bit, by which a project's files get the project's group.
        const fs::file_status status = fs::symlink_status(path);
        if (fs::is_directory(status))
            fs::permissions(path, permissions | (status.permissions() & fs::perms::set_gid));
        if (fs::is_regular_file(status)) fs::permissions(path, permissions & static_cast<fs::perms>(0666));
    };
    set(index);
    for (const fs::path& path : fs::recursive_directory_iterator(index)) set(path);
}

/// The job that a file or folder is named after.
uint64_t generation_in(const std::string& name) {
    return std::strtoull(name.c_str(), nullptr, 10);
}

bool is_from_reindex(const std::string& name) {
    return name.find(reindex_mark) != std::string::npos;
}

void add_paths(std::set<std::string>& paths, const Manifest& manifest) {
    for (const SegmentRecord& segment : manifest.segments) {
        paths.insert(segment.folder());
        for (const StoredFile& file : segment.files()) paths.insert(file.path);
    }
}

}  // namespace

std::string JobState::scratch() const {
    return join_path(scratch_root, fmt::format("{:04}", generation));
}

std::string JobState::name(uint64_t number) const {
    return fmt::format("{:04}-{:04}{}", generation, number, is_reindex ? reindex_mark : "");
}

Workspace::Workspace(const JobRequest& request) : index_(request.index) {
    const Settings& settings = request.settings;
    claim_folder(settings);
    state_.is_reindex = request.is_reindex();
    if (!state_.is_reindex) claim_schema(index_, settings.schema());
    state_.scratch_root =
        settings.scratch.empty()
            ? join_path(index_, layout::scratch)
            : join_path(settings.scratch, "windrow-" + read_file(marker_.path()).substr(0, index_name_size));
    find_earlier_work();
    // These two would throw that work away, or take it for the index. A stopped `ocr` leaves no path
    // unfinished.
    const bool is_in_the_way =
        state_.is_reindex || (!request.ocr_query.empty() && !read_unfinished(index_).empty());
    if (is_in_the_way &&
        (state_.segments.size() > committed_.segments.size() || !state_.leftover_runs.empty()))
        throw Error(index_ + " holds the work of a job that did not finish: run that again first");

    for (const std::string_view folder : data_folders) make_folders(join_path(index_, folder));
    for (const std::string& path : read_unfinished(index_)) {
        // A path that is no more can never be finished.
        if (std::error_code error;
            !request.covers(path) && (is_url(path) || fs::exists(path, error) || error))
            others_unfinished_.push_back(path);
    }
    std::vector<std::string> unfinished = others_unfinished_;
    unfinished.insert(unfinished.end(), request.inputs.begin(), request.inputs.end());
    write_unfinished(index_, unfinished);
    for (const std::string& folder :
         {state_.scratch(), state_.packets(), state_.suspect_notes(), state_.parser_scratch()})
        make_folders(folder);
    state_.suspects = gather_suspects(state_.suspect_notes());
    // Whoever may read the index, nobody else has business with its scratch.
    fs::permissions(state_.scratch_root, fs::perms::group_all | fs::perms::others_all,
                    fs::perm_options::remove);
}

void Workspace::claim_folder(const Settings& settings) {
    const std::string marker = join_path(index_, layout::marker);
    const bool is_new = !path_exists(marker);
    if (is_new && path_exists(index_) && !(fs::is_directory(index_) && list_folder(index_).empty())) {
        throw Error(index_ + " exists and is not a Windrow index; give -o a new or empty folder");
    }
    make_folders(fs::path(index_).parent_path());
    ::umask(0077);
    make_folders(index_);
    if (is_new) set_permissions(index_, folder_permissions(settings.readers));
    marker_ = File::open(marker, O_RDWR | O_CREAT);
    take_lock(marker_, index_);
    check_other_nodes(index_);
    if (marker_.size() < index_name_size) {
        std::random_device random;
        marker_.write_at(0, fmt::format("{:08x}{:08x}\n", random(), random()));
        marker_.sync();
    }

    if (!settings.readers.empty()) set_permissions(index_, folder_permissions(settings.readers));
    state_.umask = ~static_cast<uint32_t>(fs::status(index_).permissions()) & 0077;
    ::umask(state_.umask);
}

void Workspace::find_earlier_work() {
    if (path_exists(join_path(index_, layout::manifest))) committed_ = read_manifest(index_);
    state_.segments = committed_.segments;
    state_.committed_generation = committed_.generation;
    state_.committed_segments = committed_.segments.size();
    uint64_t latest = committed_.generation;
    for (const std::string_view folder : data_folders) {
        for (const std::string& name : list_folder(join_path(index_, folder))) {
            latest = std::max(latest, generation_in(name));
            if (is_from_reindex(name) && generation_in(name) > committed_.generation)
                remove_tree(join_path(join_path(index_, folder), name));
            const std::string record =
                join_path(join_path(join_path(index_, folder), name), layout::segment_record);
            if (folder == layout::segments && generation_in(name) > committed_.generation &&
                path_exists(record)) {
                try {
                    state_.segments.push_back(read_segment_record(record));
                } catch (const DamageError& error) {
                    print_diagnostic(fmt::format("{}; that work will be done again", error.what()));
                }
            }
        }
    }

    std::set<std::string> merged;
    for (const SegmentRecord& segment : committed_.segments) {
        for (const StoredFile& file : segment.files()) locate(index_, file);
    }
    for (const SegmentRecord& segment : state_.segments) {
        for (const RunRecord& run : segment.runs) merged.insert(run.name + std::string(run_suffix));
    }
    for (const std::string& job : list_folder(state_.scratch_root)) {
        latest = std::max(latest, generation_in(job));
        if (generation_in(job) <= committed_.generation) continue;
        const std::string folder = join_path(state_.scratch_root, job);
        for (const std::string& name : list_folder(folder)) {
            if (name.ends_with(run_suffix) && !merged.contains(name) && !is_from_reindex(name))
                state_.leftover_runs.push_back(join_path(folder, name));
        }
    }
    state_.generation = latest + 1;
}

uint64_t Workspace::disk_in_use() const {
    uint64_t bytes = 0;
    for (const SegmentRecord& segment : state_.segments) {
        for (const StoredFile& file : segment.files()) bytes += file.size;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(state_.scratch_root)) {
        if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
}

void Workspace::remove_old_scratch() const {
    for (const std::string& job : list_folder(state_.scratch_root)) {
        if (generation_in(job) > 0 && generation_in(job) != state_.generation)
            remove_tree(join_path(state_.scratch_root, job));
    }
}

void Workspace::commit(const Manifest& manifest) const {
    if (pack(manifest.segments) != pack(committed_.segments) || !has_right_stub(index_, manifest))
        write_manifest(index_, manifest);
    write_unfinished(index_, others_unfinished_);

    // A search that has just read the old manifest still needs its files, but what is purged must go.
    std::set<std::string> needed;
    if (!state_.is_reindex) add_paths(needed, committed_);
    add_paths(needed, manifest);
    for (const std::string_view folder : data_folders) {
        for (const std::string& name : list_folder(join_path(index_, folder))) {
            const std::string path = join_path(folder, name);
            if (!needed.contains(path)) remove_tree(join_path(index_, path));
        }
    }
    remove_tree(state_.scratch_root);
    remove_tree(join_path(index_, layout::scratch));
}

}  // namespace windrow
