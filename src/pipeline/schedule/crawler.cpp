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
#include "model/chat_export.h"
#include "model/fresh_signature.h"
#include "model/split_set.h"
#include "model/url.h"
#include "pipeline/config/source_patterns.h"
#include "pipeline/schedule/chat_parts.h"
#include "pipeline/schedule/deleted_probe.h"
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
    // The journal holds these hashes. The two settings that are packed last are no part of them.
    const size_t tail = pack(newest_analysis).size() + pack(settings.formats.whole_folders).size();
    const std::string bytes = pack(settings);
    return hash64(std::string_view(bytes).substr(0, bytes.size() - tail));
}

/// A hash of the passwords themselves would let a reader of the index test guesses.
uint64_t hash_passwords(const std::string& path) {
    if (path.empty()) return 0;
    const auto pack_all = [](const auto&... members) { return (pack(members) + ...); };
    return hash64(std::apply(pack_all, examine(AT_FDCWD, path).state()));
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

StoredVersion stored_version(const index::VersionState* state) {
    if (state == nullptr) return {};
    StoredVersion stored{&state->version};
    for (const index::JournalRows& rows : state->rows) stored.statuses |= rows.entry.statuses;
    return stored;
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
        tasks_.push_back({pack_work(ListPaths{{some.begin(), some.end()}}), Task::Order::explores});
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
        dispatcher_.add({{pack_work(rest), Task::Order::explores}});
    for (const extract::s3::Object& object : page.objects) consider(object.url, object.signature);
    send_tasks();
}

void Crawler::list_outdated(const KeyRange& keys) {
    const Doing doing(Activity::listing);
    const auto visit = [&](const index::SourceHistory& history) {
        throw_if_stopped();
        const index::VersionState* current = history.current();
        if (current != nullptr && index_.item(current->item()).digests.sha256 && is_outdated(*current)) {
            consider(history.source, current->version.signature);
        } else if (current != nullptr) {
            monitor_.add({.files_unchanged = 1});
        }
        return true;
    };
    index::for_each_source(index_, visit, keys);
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
    if (!is_named_as_load_file(request_.settings, path) &&
        is_excluded(request_, path, signature.file_type == S_IFDIR))
        return monitor_.add({.files_excluded = 1});
    if (production_files_.holds(path)) return;
    const index::SourceHistory history = index::read_history(index_, path);
    SourceVersion version = make_version(history, signature);
    note_if_load_file(request_.settings, history, version);
    UpdateFacts facts = describe(history, version);
    std::variant<UpdateAction, Probe> plan = plan_update(facts);
    while (const Probe* probe = std::get_if<Probe>(&plan)) {
        facts.answers[*probe] = answer(*probe, history);
        plan = plan_update(facts);
    }
    switch (std::get<UpdateAction>(plan)) {
        case UpdateAction::skip:
            unchanged_.push_back(history.current()->item());
            return monitor_.add({.files_unchanged = 1});
        case UpdateAction::resume:
            for (const WorkUnit& unit : history.versions.front().to_do) add(unit);
            return;
        case UpdateAction::read:
            if (facts.checkpoint_is_of_other_readers)
                print_diagnostic(
                    path + " was half read by another version of Windrow, so it is read from its start");
            files_outdated_ += facts.has_outdated_reader ? 1 : 0;
            // This job may have OCR off, though the one that first read the file had it on.
            version.keeps_ocr |= facts.has_outdated_reader;
            return add({.source = path, .version = std::move(version), .is_new = true});
    }
}

SourceVersion Crawler::make_version(const index::SourceHistory& history,
                                    const FileSignature& signature) const {
    const Settings& settings = request_.settings;
    const index::VersionState* current = history.current();
    SourceVersion version{
        .generation = state_.generation,
        .signature = signature,
        .custodian = custodian_for(settings, history.source),
        .settings = settings_hash_,
        .passwords = passwords_hash_,
        .keeps_ocr = current != nullptr && (current->version.keeps_ocr || !current->overlays.empty()),
        .has_thumbnails = settings.thumbnails.enabled,
        .timezone = timezone_for(settings, history.source),
        .deleted = settings.deleted};
    // Unlike the job's own number, this is the same for a job that is resumed.
    version.arrival = current != nullptr ? current->version.arrival : state_.committed_generation + 1;
    if (current == nullptr && (history.versions.empty() || !history.versions.front().can_go_on())) {
        // A new file is of the folder that it lies in.
        if (version.custodian.empty())
            version.custodian = roots_.inherited(history.source, &index::Root::custodian);
        if (version.timezone.empty())
            version.timezone = roots_.inherited(history.source, &index::Root::timezone);
    }
    if (history.versions.empty()) return version;
    // A job that names no custodian or time zone keeps those that the source has.
    const index::VersionState& newest = history.versions.front();
    const SourceVersion& latest =
        current == nullptr || newest.can_go_on() ? newest.version : current->version;
    if (version.custodian.empty()) version.custodian = latest.custodian;
    if (version.timezone.empty()) version.timezone = latest.timezone;
    // Reading a source again must not lose what an earlier job has carved.
    version.deleted = version.deleted | latest.deleted;
    // An earlier job's reading may have moved the access time.
    if (latest.signature == signature && latest.signature.times != FileTimes())
        version.signature.times = latest.signature.times;
    return version;
}

UpdateFacts Crawler::describe(const index::SourceHistory& history, const SourceVersion& wanted) const {
    const index::VersionState* current = history.current();
    const index::VersionState* newest = history.versions.empty() ? nullptr : &history.versions.front();
    return {.wanted = &wanted,
            .current = stored_version(current),
            .newest = stored_version(newest),
            .newest_is_unfinished = newest != nullptr && newest->can_go_on(),
            .has_outdated_reader =
                current != nullptr && current->version.signature == wanted.signature && is_outdated(*current),
            .checkpoint_is_of_other_readers =
                newest != nullptr && newest->can_go_on() && !newest->is_read_by(extract::reader_versions()),
            .committed_generation = state_.committed_generation,
            .retries = request_.settings.retry,
            .is_password_file = history.source == request_.settings.passwords,
            .has_known_set = known_ != nullptr,
            .may_start_split_set = current != nullptr && (!prefix_of_set(history.source).empty() ||
                                                          adjacent_parts(history.source))};
}

bool Crawler::is_outdated(const index::VersionState& current) const {
    // A resumed job does not read again what it read before it was stopped.
    return (request_.migrates_all && current.version.generation <= state_.committed_generation) ||
           outdated_.has_outdated_reader(current);
}

bool Crawler::answer(Probe probe, const index::SourceHistory& history) const {
    const std::string& path = history.source;
    switch (probe) {
        case Probe::spills_are_sound:
            return std::ranges::all_of(history.versions.front().to_do, [&](const WorkUnit& unit) {
                return !unit.is<SpilledItems>() || extract::is_sound_spill(extract::spill_path(
                                                       state_.spills(), unit.as<SpilledItems>().serial));
            });
        case Probe::password_file_was_indexed:
            return index_.status(history.current()->item()) != Status::known;
        case Probe::known_set_disagrees: return disagrees_with_known_set(*history.current());
        case Probe::later_volume_changed: return has_changed_volume(path, *history.current());
        case Probe::may_hold_deleted_data:
            return may_hold_deleted_data(index_, *history.current(), request_.settings.deleted);
        case Probe::production_changed: return has_production_changed(index_, path, *history.current());
        case Probe::access_is_denied:
            return !is_url(path) && ::access(path.c_str(), R_OK) != 0 && errno == EACCES;
    }
    return false;
}

bool Crawler::has_changed_volume(const std::string& path, const index::VersionState& current) const {
    if (adjacent_parts(path)) return has_changed_chat_part(request_, index_, path, current);
    const Status status = index_.status(current.item());
    if (status == Status::unsupported) return false;
    const bool may_lack_one = status == Status::partial || status == Status::corrupt;
    for (const auto& [volume, signature] : examine_later_volumes(path)) {
        const index::SourceHistory history = index::read_history(index_, volume);
        const auto as_read = std::ranges::find_if(history.versions, [&](const index::VersionState& each) {
            return each.version.generation <= current.version.generation;
        });
        // A volume that the index lacks is new or was excluded. It matters only if the set was incomplete.
        // One that has only later versions may have lost the version as read to a fold.
        if (as_read == history.versions.end() ? may_lack_one || !history.versions.empty()
                                              : as_read->version.signature != signature)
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

void Crawler::add(WorkUnit unit) {
    // Each work unit of a large file weighs as the file does, so that it starts first and its slices go in a
    // row.
    const uint64_t weight = unit.version.signature.size;
    monitor_.add({.files_found = unit.is<TopLevelItem>() ? 1U : 0U, .bytes_found = bytes_of_progress(unit)});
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
        {pack_work(std::exchange(batch_, {})), Task::Order::by_weight, std::exchange(batch_weight_, 0)});
    if (tasks_.size() >= tasks_in_message) dispatcher_.add(std::exchange(tasks_, {}));
}

void Crawler::send_tasks() {
    close_batch();
    if (!tasks_.empty()) dispatcher_.add(std::exchange(tasks_, {}));
}

}  // namespace windrow::pipeline
