#include "job/crawler.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/checksum.h"
#include "base/serial.h"
#include "base/stop.h"
#include "store/ledger.h"

namespace windrow {
namespace {

/// About a twentieth of a second's work: enough to hide a message, and little to wait for at the end.
constexpr uint64_t batch_bytes = uint64_t{2} << 20;

/// What cannot be examined counts as a file. Opening it will fail too, and its item will say why.
Stamp examine(int folder, const std::string& path) {
    struct stat status {};
    if (::fstatat(folder, path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return {.file_type = S_IFREG};
    return Stamp::of(status);
}

uint64_t hash_settings(ExtractSettings settings) {
    // A version keeps the slices that it began with.
    settings.slice_size = 0;
    return hash64(pack(settings));
}

/// Reads the next names of a folder, sorted, so that neighbours share a block of the ledger.
/// Returns false if the folder failed.
bool read_names(DIR* folder, std::vector<std::pair<std::string, bool>>& names) {
    constexpr size_t most_names = size_t{1} << 16;
    names.clear();
    errno = 0;
    for (const dirent* entry = nullptr; names.size() < most_names && (entry = ::readdir(folder)) != nullptr;
         errno = 0) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name, entry->d_type == DT_DIR);
    }
    const bool succeeded = errno == 0;
    std::ranges::sort(names);
    return succeeded;
}

}  // namespace

uint64_t bytes_of_progress(const Piece& piece) {
    const uint64_t size = piece.version.stamp.size;
    if (piece.number == 0) return piece.version.slice_size == 0 ? size : 0;
    const Slice slice = piece.version.slice(piece.number);
    return std::min(slice.end, size) - slice.begin;
}

Crawler::Crawler(const JobRequest& request, const JobState& state, const Index& index, Dispatcher& dispatcher)
    : request_(request),
      state_(state),
      index_(index),
      dispatcher_(dispatcher),
      settings_hash_(hash_settings(request.settings.extract)) {}

void Crawler::share_paths(const std::vector<std::string>& paths) {
    const size_t step = std::clamp<size_t>(paths.size() / 16, 1, 256);
    for (size_t first = 0; first < paths.size(); first += step) {
        const std::span<const std::string> some =
            std::span(paths).subspan(first, std::min(step, paths.size() - first));
        tasks_.push_back({.bytes = pack(Work{{some.begin(), some.end()}}), .explores = true});
    }
    send_tasks();
}

void Crawler::share_slices(const Piece& head) {
    dispatcher_.tally().bytes_found -= head.version.stamp.size;
    for (uint64_t number = 1; number < head.version.pieces(); ++number)
        add({head.source, head.version, number});
    send_tasks();
}

void Crawler::explore(std::vector<std::string> paths) {
    // Small folders are not worth a message each, so a rank goes on down until it has seen this many names.
    constexpr uint64_t fair_share = 1000;
    const uint64_t limit = entries_listed_ + std::min(fair_share, 4 * request_.settings.batch_files);
    while (!paths.empty() && entries_listed_++ < limit) {
        const std::string path = std::move(paths.back());
        paths.pop_back();
        if (path == request_.index || path == state_.scratch_root) continue;
        const Stamp stamp = examine(AT_FDCWD, path);
        if (stamp.file_type == S_IFDIR) {
            list(path, paths);
        } else {
            consider(path, stamp);
        }
    }
    share_paths(paths);
}

void Crawler::list(const std::string& folder, std::vector<std::string>& subfolders) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
    std::vector<std::pair<std::string, bool>> names;
    bool succeeded = listing != nullptr;
    while (succeeded) {
        succeeded = read_names(listing.get(), names);
        if (names.empty()) break;
        const bool is_an_index =
            std::ranges::binary_search(names, std::pair(std::string(layout::marker), false));
        if (is_an_index && !std::ranges::binary_search(request_.inputs, folder))
            return consider(folder, {.file_type = S_IFDIR});
        entries_listed_ += names.size();
        for (const auto& [name, is_folder] : names) {
            throw_if_stopped();
            const Stamp stamp =
                is_folder ? Stamp{.file_type = S_IFDIR} : examine(::dirfd(listing.get()), name);
            if (stamp.file_type == S_IFDIR) {
                subfolders.push_back(join_path(folder, name));
            } else {
                consider(join_path(folder, name), stamp);
            }
        }
    }
    if (!succeeded) consider(folder, {.file_type = S_IFDIR});
}

void Crawler::consider(const std::string& path, const Stamp& stamp) {
    const SourceHistory history = read_history(index_, path);
    const VersionState* newest = history.versions.empty() ? nullptr : &history.versions.front();
    const VersionState* current = history.current();
    SourceVersion version{state_.generation, stamp, request_.settings.custodian, 0, settings_hash_};
    const VersionState* latest = current == nullptr || newest->can_go_on() ? newest : current;
    if (version.custodian.empty() && latest != nullptr) version.custodian = latest->version.custodian;
    const auto is_same = [&](const VersionState* state) {
        return state != nullptr && state->version.stamp == stamp &&
               state->version.custodian == version.custodian;
    };

    const auto deserves_retry = [&] {
        if (path == request_.settings.passwords) return index_.status(current->item()) != Status::known;
        return (current->any(&LedgerEntry::unreadable) && ::access(path.c_str(), R_OK) == 0) ||
               (current->any(&LedgerEntry::encrypted) && !request_.settings.passwords.empty()) ||
               (current->any(&LedgerEntry::cut_short) && current->version.settings != settings_hash_);
    };

    if (is_same(current) && !deserves_retry()) {
        unchanged_.push_back(current->item());
        ++dispatcher_.tally().files_unchanged;
    } else if (is_same(newest) && newest->can_go_on() && newest->version.settings == settings_hash_) {
        for (const Piece& piece : newest->to_do) add(piece);
    } else {
        add({.source = path, .version = std::move(version), .is_new = true});
    }
}

void Crawler::add(Piece piece) {
    const uint64_t weight = piece.number == 0 ? piece.version.stamp.size : bytes_of_progress(piece);
    dispatcher_.tally().files_found += piece.number == 0 ? 1 : 0;
    dispatcher_.tally().bytes_found += bytes_of_progress(piece);
    if (batch_weight_ + weight > batch_bytes || batch_.pieces.size() == request_.settings.batch_files)
        close_batch();
    batch_weight_ += weight;
    batch_.pieces.push_back(std::move(piece));
}

void Crawler::close_batch() {
    constexpr size_t tasks_in_message = 8;
    if (batch_.pieces.empty()) return;
    tasks_.push_back({pack(std::exchange(batch_, {})), std::exchange(batch_weight_, 0)});
    if (tasks_.size() >= tasks_in_message) dispatcher_.add(std::exchange(tasks_, {}));
}

void Crawler::send_tasks() {
    close_batch();
    if (!tasks_.empty()) dispatcher_.add(std::exchange(tasks_, {}));
}

}  // namespace windrow
