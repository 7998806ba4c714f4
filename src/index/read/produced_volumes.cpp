#include "index/read/produced_volumes.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/ascii.h"
#include "index/format/manifest.h"
#include "index/format/record_file.h"
#include "index/read/index.h"

namespace windrow::index {
namespace {

constexpr std::string_view folder_name = "produced";

constexpr std::string_view record_name = "volume";

/// The volumes are numbered from 1 without a gap. Each has a folder, because renaming a folder is the one way
/// to take a name only if it is free that all file systems have.
std::string file_name(size_t place) {
    return fmt::format("{}/{:06}/{}", folder_name, place + 1, record_name);
}

/// Lets those who may read the index read the new file or folder, and no one else.
void copy_mode(const std::string& model, const std::string& path) {
    struct stat status {};
    if (::stat(model.c_str(), &status) != 0 || ::chmod(path.c_str(), status.st_mode & ALLPERMS) != 0)
        throw SystemError("write", path);
}

bool has_prefix(const ProducedVolume& volume, std::string_view prefix) {
    return equal_ignoring_case(volume.series.prefix, prefix);
}

}  // namespace

std::string BatesSeries::format(uint64_t number) const {
    return fmt::format("{}{:0{}}", prefix, number, digits);
}

uint32_t content_check(const Index& index, RowRef item) {
    const Hash<32> sha256 = std::apply(&CatalogReader::digests, index.catalog(item)).sha256;
    return ByteReader(sha256.bytes()).fixed<uint32_t>();
}

void ProducedVolume::add(const Index& index, RowRef item, uint64_t numbers) {
    append_varint(documents += index.id(item).bytes(), content_check(index, item));
    append_varint(documents, numbers);
    end += numbers;
}

void ProducedVolume::for_each_document(const std::function<void(const ProducedDocument&)>& take) const {
    uint64_t next = first;
    for (ByteReader in(documents); !in.done();) {
        ProducedDocument document{in.fixed<ItemId>(), static_cast<uint32_t>(in.varint()), next};
        next += in.varint();
        document.last = next - 1;
        take(document);
    }
}

std::vector<ProducedVolume> read_produced_volumes(const Folder& index) {
    std::vector<ProducedVolume> volumes;
    const auto read = [&](size_t place) {
        return read_record_file<ProducedVolume>(FileKind::produced_volume, index, file_name(place));
    };
    while (std::optional<ProducedVolume> volume = read(volumes.size())) volumes.push_back(std::move(*volume));
    // Another export may have added two since the last look, so the missing one gets a second.
    if (index.has(file_name(volumes.size() + 1)) && !read(volumes.size()))
        throw DamageError(index.path_of(file_name(volumes.size())) + " is missing");
    return volumes;
}

std::vector<ProducedVolume> read_produced_volumes(const Folder& index, std::string_view prefix) {
    std::vector<ProducedVolume> volumes = read_produced_volumes(index);
    std::erase_if(volumes, [&](const ProducedVolume& each) { return !has_prefix(each, prefix); });
    return volumes;
}

bool is_produced_already(const ProducedVolume& volume, const std::vector<ProducedVolume>& earlier) {
    const auto other = std::ranges::find_if(earlier, [&](const ProducedVolume& each) {
        return has_prefix(each, volume.series.prefix) && each.first < volume.end && volume.first < each.end;
    });
    if (other == earlier.end()) return false;
    if (other->first == volume.first && other->series.format(0) == volume.series.format(0) &&
        other->documents == volume.documents)
        return true;
    throw UsageError(fmt::format("{} has used {} to {} for other pages; leave out --start to go on after it",
                                 other->name, other->series.format(other->first),
                                 other->series.format(other->end - 1)));
}

void add_produced_volume(const std::string& index, const ProducedVolume& volume) {
    const std::string folder = join_path(index, folder_name);
    if (!path_exists(folder)) {
        make_folders(folder);
        copy_mode(index, folder);
        sync_folder(index);
    }
    const TemporaryFolder draft(folder);
    write_record_file(FileKind::produced_volume, draft / record_name, volume);
    copy_mode(join_path(index, layout::manifest), draft / record_name);
    copy_mode(index, draft.path());
    for (std::vector<ProducedVolume> earlier;
         !is_produced_already(volume, earlier = read_produced_volumes(index));) {
        const std::string record = join_path(index, file_name(earlier.size()));
        if (std::rename(draft.path().c_str(), parent_folder(record).c_str()) == 0) return sync_folder(folder);
        if (errno != EEXIST && errno != ENOTEMPTY) throw SystemError("write", record);
        if (!await_file(record)) throw DamageError(record + " is missing");
    }
}

}  // namespace windrow::index
