#include "index/tags/tag_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <thread>

#include "base/time.h"
#include "index/format/record_file.h"

namespace windrow::index {
namespace {

/// A new file takes over the changes of the newest one while they are fewer bytes than this. So about a
/// thousand single changes share a file, and a file that has reached this size is never written again.
constexpr size_t full_file_size = size_t{128} << 10;

constexpr mode_t folder_bits = 0777 | S_ISGID;
constexpr mode_t file_bits = 0644;

uint64_t random_number() {
    std::random_device random;
    return uint64_t{random()} << 32 | random();
}

void pause_at_random() {
    std::this_thread::sleep_for(std::chrono::microseconds(random_number() % 5000));
}

struct stat status_of(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    return status;
}

/// Whoever may read `model` may then read the file, whatever the writer's umask and primary group.
void copy_access(const File& file, const std::string& model, mode_t bits) {
    const struct stat status = status_of(model);
    // Only root can give a file away, and some file systems have neither owners nor modes.
    if (::fchown(file.descriptor(), status.st_uid, status.st_gid) != 0) [[maybe_unused]]
        const int refused = ::fchown(file.descriptor(), static_cast<uid_t>(-1), status.st_gid);
    ::fchmod(file.descriptor(), status.st_mode & bits);
}

void create_empty(const std::string& path, const std::string& model) {
    File file = File::create(path);
    copy_access(file, model, file_bits);
    file.finish();
}

/// Of all processes that try this at once, one succeeds: a folder is not renamed over one that holds a file.
void create_folder(const Folder& index) {
    const TemporaryFolder temporary(index.path());
    const std::string fresh = temporary / layout::tags;
    const std::string target = index.path_of(layout::tags);
    make_folders(fresh);
    copy_access(File::open_to_read(fresh), index.path(), folder_bits);
    create_empty(temporary / tag_head_path(make_tag_file_name(0, 0)), fresh);
    sync_folder(fresh);
    if (std::rename(fresh.c_str(), target.c_str()) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        throw SystemError("create", target);
    sync_folder(index.path());
    await_file(target);
}

bool may_write_in(const std::string& folder) {
    return ::faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) == 0 || errno != EACCES;
}

}  // namespace

void set_tag_permissions(const std::string& path, uint32_t mode) {
    // Others may write in this folder, so no link is followed.
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    const mode_t old = status.st_mode;
    if (S_ISLNK(old)) return;
    const mode_t kept = S_ISGID | ((mode & S_IRGRP) != 0 ? S_IWGRP : 0);
    const mode_t wanted = S_ISDIR(old) ? mode | (old & kept) : mode & file_bits;
    if (::fchmodat(AT_FDCWD, path.c_str(), wanted, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != EPERM) throw SystemError("set the permissions of", path);
        if ((wanted & ~old) != 0)
            print_diagnostic(path + " is another account's, so only that can let more people read it");
    }
    if (!S_ISDIR(old)) return;
    for (const std::string& name : list_folder(path)) {
        try {
            set_tag_permissions(join_path(path, name), mode);
        } catch (const SystemError& error) {
            // People may be tagging meanwhile.
            if (!is_absence(error.code())) throw;
        }
    }
}

TagWriter::TagWriter(const Folder& index) : index_(index.path()) {
    const bool exists = index_.has(layout::tags);
    if (!may_write_in(exists ? index_.path_of(layout::tags) : index_.path())) {
        throw Error(
            fmt::format("you may read {} but not change its tags; its owner can allow that with "
                        "`windrow tag INDEX --taggers group`",
                        index_.path()));
    }
    // Reading the log first keeps a new folder from hiding the loss of the old one.
    if (!exists && !TagLog().catch_up(index_)) create_folder(index_);
    folder_ = File::open(index_.path_of(layout::tags), O_RDONLY | O_DIRECTORY);
    if (!index_.has(layout::has_tags) && may_write_in(index_.path())) {
        const TemporaryFolder temporary(index_.path());
        create_empty(temporary / layout::has_tags, index_.path());
        publish_file(temporary / layout::has_tags, index_.path_of(layout::has_tags));
    }
}

TagWriter::~TagWriter() {
    if (large_file_) ::unlink(index_.path_of(tag_file_path(*large_file_)).c_str());
}

bool TagWriter::is_large(const TagChange& change) {
    return change.size() >= full_file_size;
}

void TagWriter::let_group_write(bool may_write) {
    const mode_t mode = status_of(folder_.path()).st_mode & folder_bits;
    if (may_write && (mode & S_IRGRP) == 0)
        throw Error(
            fmt::format("the group cannot read {}; first update it with `--readers group`", index_.path()));
    if (::fchmod(folder_.descriptor(), may_write ? mode | S_IWGRP : mode & ~S_IWGRP) != 0)
        throw SystemError("set the permissions of", folder_.path());
}

/// Where locks work, writers take turns, which spares them attempts that would fail. Nothing else depends on
/// the lock, so a writer that is suspended delays the others only briefly.
void TagWriter::wait_for_turn() {
    constexpr double longest_wait_seconds = 5;
    if (std::exchange(has_had_turn_, true)) return;
    for (const Stopwatch waited; ::flock(folder_.descriptor(), LOCK_EX | LOCK_NB) != 0 &&
                                 errno == EWOULDBLOCK && waited.seconds() < longest_wait_seconds;)
        pause_at_random();
}

void TagWriter::write(const std::string& name, const TagFile& content) const {
    File file = File::create(index_.path_of(tag_file_path(name)));
    try {
        copy_access(file, folder_.path(), file_bits);
        file.write_at(0, encode_record_file(FileKind::tags, content));
        file.finish();
        sync_folder(folder_.path());
    } catch (const SystemError&) {
        ::unlink(file.path().c_str());
        throw;
    }
}

bool TagWriter::append(TagLog& log, TagChange& change) {
    if (!large_file_) change.id = random_number();
    if (!large_file_ && is_large(change)) {
        large_file_ = make_tag_file_name(0, change.id);
        write(*large_file_, {.changes = {change}});
    }
    wait_for_turn();
    if (log.catch_up(index_)) return false;

    TagFile next{.earlier = log.files()};
    std::optional<std::string> replaced;
    if (!next.earlier.empty()) {
        const auto recent = std::span(log.changes()).last(next.earlier.back().changes);
        size_t size = 0;
        for (const std::shared_ptr<const TagChange>& each : recent) size += each->size();
        if (recent.empty() || (!large_file_ && size < full_file_size)) {
            for (const std::shared_ptr<const TagChange>& each : recent) next.changes.push_back(*each);
            replaced = next.earlier.back().name;
            next.earlier.pop_back();
        }
    }
    if (large_file_) {
        next.earlier.push_back({*large_file_, 1});
    } else {
        next.changes.push_back(change);
    }

    const std::string name = make_tag_file_name(log.changes().size() + 1, random_number());
    write(name, next);
    if (!move_head(log, name, change)) {
        remove_tree(index_.path_of(tag_file_path(name)));
        pause_at_random();
        return false;
    }
    sync_folder(folder_.path());
    // The change is made, so a file that cannot be removed is no reason to fail.
    if (replaced) ::unlink(index_.path_of(tag_file_path(*replaced)).c_str());
    return true;
}

bool TagWriter::move_head(TagLog& log, const std::string& name, const TagChange& change) {
    const auto path_of = [&](const std::string& head) { return index_.path_of(tag_head_path(head)); };
    const std::vector<std::string> heads = log.heads();
    const size_t position = log.changes().size();
    // A writer whose listing missed the newest head must find no older one to rename.
    for (const std::string& older : std::span(heads).first(heads.size() - 1)) remove_tree(path_of(older));

    // After any other failure than a lost race, the head may have moved, so the files must stay.
    std::optional<std::string> large_file = std::exchange(large_file_, {});
    if (std::rename(path_of(heads.back()).c_str(), path_of(name).c_str()) == 0) return true;
    if (!is_absence(errno)) throw SystemError("write", folder_.path());
    const auto has_moved = [&] {
        log.catch_up(index_);
        return log.changes().size() > position;
    };
    if (!look_again_until(path_of(heads.back()), Patience::full, has_moved))
        throw Error(folder_.path() + " was replaced while it was being written; try again");
    // NFS repeats a rename whose answer was lost, and then reports that the old name is missing.
    if (log.changes()[position]->id == change.id) return true;
    large_file_ = std::move(large_file);
    return false;
}

}  // namespace windrow::index
