#include "pipeline/schedule/crawler.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "base/checksum.h"
#include "base/open_without_links.h"
#include "base/retry.h"
#include "base/serial.h"
#include "base/stop.h"
#include "extract/source/s3/objects.h"
#include "extract/walk/spill_file.h"
#include "model/fresh_signature.h"
#include "model/split_set.h"
#include "model/url.h"
#include "pipeline/config/source_patterns.h"
#include "search/relations/copies.h"

namespace windrow::pipeline {
namespace {

/// About a fiftieth of a second's work: enough to hide a message, and little to wait for at the end. It
/// grows with the ranks, so that rank 0 hands out a few thousand tasks a second at most.
uint64_t bytes_in_batch(int ranks) {
    return (uint64_t{2} << 20) * std::max(ranks / 256, 1);
}

/// What cannot be examined counts as a file. Opening it will fail too, and its item will say why.
FileSignature examine(int folder, const std::string& path) {
    return fresh_signature(folder, path).value_or(FileSignature{.file_type = S_IFREG});
}

uint64_t hash_settings(extract::ExtractSettings settings) {
    // A version keeps the slices that it began with.
    settings.slice_size = 0;
    // Only `reindex` changes it, and then no file needs reading again.
    settings.formats.schema = {};
    // The items themselves tell whether another set changes anything.
    settings.known.clear();
    return hash64(pack(settings));
}

/// A hash of the passwords themselves would let a reader of the index test guesses.
uint64_t hash_passwords(const std::string& path) {
    return path.empty() ? 0 : hash64(pack(examine(AT_FDCWD, path)));
}

std::map<std::string, FileSignature> examine_later_volumes(const std::string& first) {
    std::map<std::string, FileSignature> objects;
    if (is_url(first)) {
        for (const extract::s3::Object& object : extract::s3::list_starting_with(prefix_of_set(first)))
            objects[object.url] = object.signature;
    }
    const auto exists = [&](const std::string& path) {
        return is_url(first) ? objects.contains(path) : is_regular_file(path);
    };
    std::map<std::string, FileSignature> volumes;
    for (const std::string& path : later_volumes(first, exists))
        volumes[path] = is_url(first) ? objects[path] : examine(AT_FDCWD, path);
    return volumes;
}

/// Whether the version that counts could not be read, or a later one that was dropped for that reason, and
/// no lack of permission is sure to make that happen again.
bool may_be_readable_now(const std::string& path, const index::SourceHistory& history) {
    return (history.current()->has(Status::unreadable) || history.versions.front().has(Status::unreadable)) &&
           (is_url(path) || ::access(path.c_str(), R_OK) == 0 || errno != EACCES);
}

/// Reads the next names of a folder, sorted, so that neighbours share a block of the journal.
/// Returns false if the folder failed.
bool read_names(DIR* folder, std::vector<std::pair<std::string, bool>>& names) {
    constexpr size_t most_names = size_t{1} << 16;
    names.clear();
    const dirent* entry = nullptr;
    const auto reads_entry = [&] {
        errno = 0;
        entry = ::readdir(folder);
        return entry != nullptr || errno == 0;
    };
    bool succeeded = true;
    while (names.size() < most_names && (succeeded = retry_storage(reads_entry)) && entry != nullptr) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name, entry->d_type == DT_DIR);
    }
    std::ranges::sort(names);
    return succeeded;
}

}  // namespace

Crawler::Crawler(const Rank& rank, const index::Index& index, Dispatcher& dispatcher)
    : request_(rank.request),
      state_(rank.state),
      monitor_(rank.monitor),
      index_(index),
      dispatcher_(dispatcher),
      settings_hash_(hash_settings(request_.settings.extract)),
      passwords_hash_(hash_passwords(request_.settings.passwords)),
      batch_bytes_(bytes_in_batch(rank.cluster.size())),
      is_shared_(rank.cluster.size() > 1) {}

void Crawler::share_paths(const std::vector<std::string>& paths) {
    const size_t step = std::clamp<size_t>(paths.size() / 16, 1, 256);
    for (size_t first = 0; first < paths.size(); first += step) {
        const std::span<const std::string> some =
            std::span(paths).subspan(first, std::min(step, paths.size() - first));
        tasks_.push_back({pack(Work{Work::Kind::paths, {some.begin(), some.end()}}), Task::Order::explores});
    }
    send_tasks();
}

void Crawler::explore(std::vector<std::string> paths) {
    const Doing doing(Activity::listing);
    // Small folders are not worth a message each, so a rank goes on down until it has seen this many names.
    constexpr uint64_t fair_share = 1000;
    const uint64_t limit = entries_listed_ + std::min(fair_share, 4 * request_.settings.batch_files);
    while (!paths.empty() && entries_listed_++ < limit) {
        const std::string path = std::move(paths.back());
        paths.pop_back();
        if (path == request_.index || path == state_.scratch_root) continue;
        if (is_url(path)) {
            list_objects({path});
            continue;
        }
        const FileSignature signature = examine(AT_FDCWD, path);
        if (signature.file_type == S_IFDIR) {
            list(path, paths);
        } else {
            consider(path, signature);
        }
    }
    share_paths(paths);
}

void Crawler::list_objects(const extract::s3::KeySpan& keys) {
    const Doing doing(Activity::listing);
    monitor_.note_source(keys.url);
    const extract::s3::Page page = extract::s3::list_page(keys);
    for (const extract::s3::KeySpan& rest : page.rest)
        dispatcher_.add({{pack(Work{.kind = Work::Kind::keys, .keys = rest}), Task::Order::explores}});
    for (const extract::s3::Object& object : page.objects) consider(object.url, object.signature);
    send_tasks();
}

void Crawler::list(const std::string& folder, std::vector<std::string>& subfolders) {
    constexpr size_t most_examined_alone = 16'384;
    if (is_excluded(request_, folder, true)) return monitor_.add({.folders_excluded = 1});
    monitor_.note_source(folder);
    std::unique_ptr<DIR, int (*)(DIR*)> listing(nullptr, ::closedir);
    bool succeeded = retry_storage([&] {
        const int descriptor = open_without_links(folder, O_RDONLY | O_DIRECTORY);
        listing.reset(descriptor < 0 ? nullptr : ::fdopendir(descriptor));
        if (descriptor >= 0 && !listing) ::close(descriptor);
        return listing != nullptr;
    });
    std::vector<std::pair<std::string, bool>> names;
    while (succeeded) {
        succeeded = read_names(listing.get(), names);
        if (names.empty()) break;
        const bool is_an_index =
            std::ranges::binary_search(names, std::pair(std::string(index::layout::marker), false));
        if (is_an_index && !std::ranges::binary_search(request_.inputs, folder))
            return consider(folder, {.file_type = S_IFDIR});
        entries_listed_ += names.size();
        if (names.size() > most_examined_alone && is_shared_) {
            // Examining a file takes a round trip to a server, so all ranks share a huge folder.
            std::vector<std::string> paths;
            paths.reserve(names.size());
            for (const auto& [name, is_folder] : names) paths.push_back(join_path(folder, name));
            share_paths(paths);
            continue;
        }
        for (const auto& [name, is_folder] : names) {
            throw_if_stopped();
            const FileSignature signature = is_folder
                                                ? FileSignature{.file_type = S_IFDIR}
                                                : examine(::dirfd(listing.get()), join_path(folder, name));
            if (signature.file_type == S_IFDIR) {
                subfolders.push_back(join_path(folder, name));
            } else {
                consider(join_path(folder, name), signature);
            }
        }
    }
    if (!succeeded) consider(folder, {.file_type = S_IFDIR});
}

void Crawler::consider(const std::string& path, const FileSignature& signature) {
    if (is_excluded(request_, path, signature.file_type == S_IFDIR))
        return monitor_.add({.files_excluded = 1});
    const index::SourceHistory history = index::read_history(index_, path);
    const index::VersionState* newest = history.versions.empty() ? nullptr : &history.versions.front();
    const index::VersionState* current = history.current();
    SourceVersion version{state_.generation, signature,      custodian_for(request_.settings, path), 0,
                          settings_hash_,    passwords_hash_};
    version.keeps_ocr = current != nullptr && (current->version.keeps_ocr || !current->overlays.empty());
    version.has_thumbnails = request_.settings.thumbnails.enabled;
    const index::VersionState* latest = current == nullptr || newest->can_go_on() ? newest : current;
    if (version.custodian.empty() && latest != nullptr) version.custodian = latest->version.custodian;
    version.timezone = timezone_for(request_.settings, path);
    if (version.timezone.empty() && latest != nullptr) version.timezone = latest->version.timezone;
    const auto is_same = [&](const index::VersionState* state) {
        return state != nullptr && state->version.signature == signature &&
               state->version.custodian == version.custodian && state->version.timezone == version.timezone;
    };

    // A stopped job that was trying the file again goes on with that.
    const bool goes_on = is_same(newest) && can_go_on(*newest);
    if (is_same(current) && !goes_on && !deserves_retry(path, *current) &&
        !may_be_readable_now(path, history)) {
        unchanged_.push_back(current->item());
        monitor_.add({.files_unchanged = 1});
    } else if (goes_on) {
        for (const WorkUnit& unit : newest->to_do) add(unit);
    } else {
        add({.source = path, .version = std::move(version), .is_new = true});
    }
}

bool Crawler::deserves_retry(const std::string& path, const index::VersionState& current) const {
    using enum Status;
    const Settings& settings = request_.settings;
    if (path == settings.passwords) return index_.status(current.item()) != known;
    if (settings.thumbnails.enabled && !current.version.has_thumbnails) return true;
    // A resumed job does not try again what it tried before it was stopped.
    const bool is_asked = settings.retry && current.version.generation <= state_.committed_generation;
    const bool has_new_passwords = passwords_hash_ != 0 && passwords_hash_ != current.version.passwords;
    const bool has_new_settings = current.version.settings != settings_hash_;
    const auto has_any = [&](std::initializer_list<Status> statuses) {
        return std::ranges::any_of(statuses, [&](Status status) { return current.has(status); });
    };
    return (is_asked && has_any({partial, corrupt, unreadable})) ||
           ((is_asked || has_new_settings) && has_any({limit, crashed, pending, unsupported})) ||
           ((is_asked || has_new_passwords) && current.has(encrypted)) ||
           (known_ && disagrees_with_known_set(current)) || has_changed_volume(path, current);
}

bool Crawler::has_changed_volume(const std::string& path, const index::VersionState& current) const {
    if (prefix_of_set(path).empty() || current.version.generation > state_.committed_generation) return false;
    const Status status = index_.status(current.item());
    if (status == Status::unsupported) return false;
    const bool may_lack_one = status == Status::partial || status == Status::corrupt;
    for (const auto& [volume, signature] : examine_later_volumes(path)) {
        const index::SourceHistory history = index::read_history(index_, volume);
        const auto as_read = std::ranges::find_if(history.versions, [&](const index::VersionState& each) {
            return each.version.generation <= current.version.generation;
        });
        // One that the index lacks is new, or was left out of the job. A whole set did not miss it.
        if (as_read == history.versions.end() ? may_lack_one : as_read->version.signature != signature)
            return true;
    }
    return false;
}

bool Crawler::disagrees_with_known_set(const index::VersionState& current) const {
    for (const index::JournalRows& rows : current.rows) {
        for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
            if (index_.is_removed(at) || index_.is_text_chunk(at)) continue;
            const Item item = index_.item(at);
            if (item.family == item.id && analysis::has_whole_bytes(item) &&
                known_->contains(item.digests) != (item.outcome.status == Status::known))
                return true;
        }
    }
    return false;
}

bool Crawler::can_go_on(const index::VersionState& newest) const {
    // Other passwords must open all that the first did, and all that they did not.
    const bool has_its_passwords = newest.version.passwords == passwords_hash_ ||
                                   (passwords_hash_ != 0 && !newest.has(Status::encrypted));
    return newest.can_go_on() && has_its_passwords && newest.version.settings == settings_hash_ &&
           newest.version.has_thumbnails == request_.settings.thumbnails.enabled &&
           std::ranges::all_of(newest.to_do, [&](const WorkUnit& unit) {
               return !unit.is<SpilledItems>() ||
                      extract::is_sound_spill(extract::spill_path(state_.spills(), unit.number));
           });
}

void Crawler::add(WorkUnit unit) {
    // Each work unit of a large file weighs as the file does, so that it starts first and its slices go in a
    // row.
    const uint64_t weight = unit.version.signature.size;
    monitor_.add({.files_found = unit.number == 0 ? 1U : 0U, .bytes_found = bytes_of_progress(unit)});
    // A long job can afford larger ones, and waits less for answers.
    const uint64_t most_bytes = std::clamp((bytes_found_ += weight) / 32, batch_bytes_, 4 * batch_bytes_);
    if (batch_weight_ + weight > most_bytes || batch_.units.size() == request_.settings.batch_files)
        close_batch();
    batch_weight_ += weight;
    batch_.units.push_back(std::move(unit));
}

void Crawler::close_batch() {
    constexpr size_t tasks_in_message = 8;
    if (batch_.units.empty()) return;
    tasks_.push_back(
        {pack(std::exchange(batch_, {})), Task::Order::by_weight, std::exchange(batch_weight_, 0)});
    if (tasks_.size() >= tasks_in_message) dispatcher_.add(std::exchange(tasks_, {}));
}

void Crawler::send_tasks() {
    close_batch();
    if (!tasks_.empty()) dispatcher_.add(std::exchange(tasks_, {}));
}

}  // namespace windrow::pipeline
