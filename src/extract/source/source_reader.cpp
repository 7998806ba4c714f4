#include "extract/source/source_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <filesystem>

#include "base/activity.h"
#include "base/error.h"
#include "base/open_without_links.h"
#include "base/retry.h"
#include "base/shared_files.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/digest/digests.h"
#include "extract/digest/sha256.h"
#include "extract/sandbox/channel.h"
#include "index/format/places.h"
#include "index/read/journal.h"
#include "model/fresh_signature.h"
#include "model/url.h"

namespace windrow::extract {
namespace {

/// For what is not a regular file. None of these is ever opened.
void describe_special(Item& item, uint32_t file_type) {
    std::error_code error;
    const auto set = [&](const char* type, Status status, std::string reason) {
        item.type = type;
        item.outcome = {status, std::move(reason)};
    };
    switch (file_type) {
        case S_IFLNK: {
            const std::string target =
                escape_stray_bytes(std::filesystem::read_symlink(item.source, error).native());
            return set("inode/symlink", Status::unsupported,
                       "a symbolic link to " + target + "; links are not followed");
        }
        case S_IFDIR: {
            const std::filesystem::directory_iterator attempt(item.source, error);
            if (std::error_code ignored;
                !error && std::filesystem::exists(join_path(item.source, index_marker), ignored)) {
                return set("inode/directory", Status::unsupported,
                           "a Windrow index, which is read only if it is named as a path");
            }
            return set("inode/directory", Status::unreadable,
                       "the folder could not be listed" + (error ? ": " + error.message() : ""));
        }
        case S_IFIFO: return set("inode/fifo", Status::unsupported, "a named pipe, not a file");
        case S_IFSOCK: return set("inode/socket", Status::unsupported, "a socket, not a file");
        case S_IFBLK: return set("inode/blockdevice", Status::unsupported, "a device, not a file");
        default: return set("inode/chardevice", Status::unsupported, "a device, not a file");
    }
}

}  // namespace

File open_source(const std::string& path, bool is_canonical) {
    constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int descriptor = -1;
    const auto open_with = [&](int more) {
        return is_canonical ? open_without_links(path, flags | more) : ::open(path.c_str(), flags | more);
    };
    const auto opens = [&] {
        descriptor = open_with(O_NOATIME);
        // Only its owner may keep a file's access time.
        if (descriptor < 0 && errno == EPERM) descriptor = open_with(0);
        return descriptor >= 0;
    };
    // Another node found the file, and this one may have cached that it is missing.
    if (!retry_storage(opens) && !(errno == ENOENT && fresh_signature(path) && opens()))
        throw SystemError("open", path);
    return {descriptor, path};
}

void throw_as_trouble(const SystemError& error) {
    if (error.code() == EMFILE || error.code() == ENFILE || error.code() == ENOMEM) throw SystemError(error);
    throw Trouble(Status::unreadable, error.cause());
}

WorkItem SourceReader::open(const WorkUnit& unit) {
    const Doing doing(Activity::reading);
    WorkItem file{{.id = source_id(index::recorded_path(moves_, unit.source)),
                   .source = unit.source,
                   .path = to_utf8(base_name(unit.source)),
                   .custodian = unit.version.custodian}};
    file_ = {};
    signature_ = unit.version.signature;
    if (signature_.file_type != S_IFREG) {
        describe_special(file.item, signature_.file_type);
    } else if (unit.source == password_file_) {
        file.item.outcome = {Status::known, "the job's list of passwords, which is never indexed"};
    } else {
        try {
            // A stored load file is of no use without the folder that holds its production.
            if (index_ == nullptr || !unit.version.load_file.empty() || !load_native(unit, file)) {
                const bool is_object = is_url(unit.source);
                file.local_path = is_object ? objects_.stage_volumes(unit.source) : unit.source;
                file.content = is_object ? objects_.open(unit, signature_) : load(unit);
            }
        } catch (const Trouble& trouble) {
            file.item.outcome = trouble.outcome();
            file_ = {};
        }
        file.item.size = signature_.size;
    }
    file.times = signature_.times;
    // A file that is migrated from format 2 may be gone, but its signature has this one time.
    if (file.times == FileTimes() && !is_url(unit.source))
        file.times.modified = signature_.modified / 1'000'000'000;
    return file;
}

bool SourceReader::load_native(const WorkUnit& unit, WorkItem& file) {
    const index::SourceHistory history = index::read_history(*index_, unit.source);
    assert(history.current() != nullptr);
    const Item indexed = index_->item(history.current()->item());
    if (!originals_.is_stored(indexed)) return false;
    const Content content = originals_.open(indexed);
    if (unit.is_new && sha256_of(content) != indexed.digests.sha256)
        throw Trouble(Status::unreadable, "its stored native does not match its SHA-256");
    staged_path_ = originals_.stage_volumes(indexed);
    file.local_path = staged_path_;
    file.content = content;
    return true;
}

FileSignature SourceReader::examine(const std::string& source) {
    try {
        if (!file_.is_open()) file_ = open_source(source, true);
        return fresh_signature(file_);
    } catch (const SystemError& error) {
        throw_as_trouble(error);
    }
}

Content SourceReader::load(const WorkUnit& unit) {
    FileSignature opened = examine(unit.source);
    if (opened != signature_ && is_on_shared_file_system(unit.source)) {
        // On this node, the name may still lead to a file that has since been replaced.
        file_ = {};
        revalidate(unit.source);
        opened = examine(unit.source);
    }
    if (opened.file_type != S_IFREG) throw Trouble(Status::unreadable, "it is no longer a regular file");
    if (unit.is_new && opened != signature_) signature_ = opened;
    const Content content(file_, signature_.size);
    return content.size() > largest_item_in_memory ? content
                                                   : Content(content.read(0, content.size(), buffer_));
}

Outcome SourceReader::close(const WorkUnit& unit) {
    if (!file_.is_open()) return {};
    Outcome outcome;
    try {
        // Some file systems give every file a size of 0.
        if (char byte = 0; signature_.size == 0 && ::pread(file_.descriptor(), &byte, 1, 0) > 0)
            outcome = {Status::partial, "the file system says that it is empty, but it is not"};
        if (const FileSignature now = examine(unit.source);
            now.size != signature_.size || now.modified != signature_.modified)
            outcome = {Status::partial, "the file changed while it was being indexed"};
    } catch (const Trouble& trouble) {
        outcome = trouble.outcome();
    }
    file_ = {};
    return outcome;
}

}  // namespace windrow::extract
