#include "index/format/folder.h"

#include "base/ascii.h"
#include "base/checksum.h"
#include "base/mapping_list.h"
#include "base/shared_files.h"
#include "index/format/manifest.h"
#include "model/url.h"

namespace windrow::index {

Folder::Folder(std::string path) : path_(std::move(path)), mappings_(std::make_shared<MappingList>()) {
    if (!is_url(to_lower(path_))) return;
    throw UsageError(canonical_place(path_) +
                     " is in object storage, where only the commands that read an index can use it; "
                     "work on a copy in a local folder");
}

bool Folder::has(std::string_view name) const {
    return remote_ ? remote_->has(name) : await_file(path_of(name), std::nullopt, Patience::none);
}

bool Folder::read_latest(std::string_view name, const std::function<void(const std::string&)>& parse) const {
    if (!remote_) return base::read_latest(path_of(name), parse);
    const std::optional<std::string> bytes = remote_->read(name);
    if (bytes) parse(*bytes);
    return bytes.has_value();
}

FileRef Folder::locate(const StoredFile& file) const {
    if (remote_) return {path_of(file.path), remote_->open(file)};
    FileRef found(index::locate(path_, file));
    found.mappings = mappings_;
    return found;
}

void Folder::trim_mappings() const {
    if (mappings_) mappings_->trim();
}

std::string Folder::read(const StoredFile& file) const {
    const FileRef found = locate(file);
    std::string bytes =
        remote_ ? std::string(found.remote->read(0, file.size).view()) : read_file(found.path);
    require_checksum(found.path, file, checksum_pages(bytes, 0));
    return bytes;
}

}  // namespace windrow::index
