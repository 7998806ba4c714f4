#include "formats/chats/export_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/open_without_links.h"
#include "base/parsing.h"
#include "base/retry.h"
#include "extract/charset/charset.h"
#include "model/source.h"

namespace windrow::formats::chats {
namespace {

/// Not open if it fails. Storage that keeps failing must not pass for a missing file, so that throws.
File open_in_export(const std::string& path, int flags) {
    int descriptor = -1;
    if (!retry_storage([&] { return (descriptor = open_without_links(path, flags)) >= 0; }) &&
        is_storage_failure(errno))
        throw Trouble(Status::unreadable, SystemError("open", path).what());
    return {descriptor, path};
}

}  // namespace

std::string ExportFiles::find(std::string_view folder, std::string_view name) {
    take_prefix(name, "./");
    std::string path = std::string(folder).append(name);
    const bool leads_out = name.starts_with('/') || name.find('\0') != std::string_view::npos ||
                           fmt::format("/{}/", name).find("/../") != std::string::npos;
    return !name.empty() && !leads_out && has(path) ? path : std::string();
}

Outcome ExportFiles::load(const std::string& path, Spool& spool) {
    spool.clear();
    return read(path, [&](std::string_view bytes) { spool.append(bytes); });
}

std::string FolderFiles::stamp(const std::string& path) {
    if (folder_.empty()) return {};
    // O_PATH opens no device or pipe.
    const File file = open_in_export(folder_ + path, O_PATH);
    struct stat status {};
    if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    const FileSignature signature = FileSignature::of(status);
    return fmt::format("{} {} {} {}", file.path(), signature.size, signature.modified, signature.changed);
}

Outcome FolderFiles::read(const std::string& path, const Take& take) {
    constexpr int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY;
    // Only its owner may keep a file's access time.
    File file = open_in_export(folder_ + path, flags | O_NOATIME);
    if (!file.is_open()) file = open_in_export(folder_ + path, flags);
    if (!file.is_open()) return {Status::unreadable, "it could not be opened"};
    Content(file, file.size()).for_each_chunk(take);
    return {};
}

ZipFiles::ZipFiles(const Content& content) : zip_(content), is_used_(zip_.members().size()) {
    for (size_t place = 0; const ZipMember& member : zip_.members()) {
        std::string path = extract::to_utf8(member.name);
        std::ranges::replace(path, '\\', '/');
        places_.emplace(path.substr(path.starts_with("./") ? 2 : 0), place++);
    }
}

std::string ZipFiles::stamp(const std::string& path) {
    const auto found = places_.find(path);
    if (found == places_.end()) return {};
    const ZipMember& member = zip_.members()[found->second];
    return fmt::format("{} {} {}", member.offset, member.stored_size, member.checksum);
}

Outcome ZipFiles::read(const std::string& path, const Take& take) {
    return zip_.read(zip_.members()[places_.at(path)], take);
}

void ZipFiles::note_used(const std::string& path) {
    is_used_[places_.at(path)] = true;
}

std::vector<std::string> ZipFiles::paths() const {
    std::vector<std::string> all;
    all.reserve(places_.size());
    for (const auto& [path, place] : places_) all.push_back(path);
    std::ranges::sort(all);
    return all;
}

std::vector<uint64_t> ZipFiles::used_offsets() const {
    std::vector<uint64_t> offsets;
    for (size_t place = 0; place < is_used_.size(); ++place) {
        if (is_used_[place]) offsets.push_back(zip_.members()[place].offset);
    }
    return offsets;
}

}  // namespace windrow::formats::chats
