#include "formats/disks/disk_bytes.h"

#include <libewf.h>

#include <memory>

namespace windrow {
namespace {

ReadDisk open_ewf(std::vector<std::string> paths) {
    libewf_handle_t* made = nullptr;
    if (libewf_handle_initialize(&made, nullptr) != 1) throw std::bad_alloc();
    const std::shared_ptr<libewf_handle_t> handle(
        made, [](libewf_handle_t* owned) { libewf_handle_free(&owned, nullptr); });
    std::vector<char*> names(paths.size());
    std::ranges::transform(paths, names.begin(), [](std::string& path) { return path.data(); });
    const bool is_open = libewf_handle_open(made, names.data(), static_cast<int>(names.size()),
                                            LIBEWF_OPEN_READ, nullptr) == 1;
    return [handle, is_open](uint64_t offset, std::span<char> buffer) {
        if (is_open)
            libewf_handle_read_random(handle.get(), buffer.data(), buffer.size(),
                                      static_cast<off64_t>(offset), nullptr);
    };
}

/// A set may have more volumes than a process may hold open.
ReadDisk open_raw_set(const std::vector<std::string>& paths) {
    std::vector<uint64_t> starts = {0};
    for (const std::string& path : paths) starts.push_back(starts.back() + File::open_to_read(path).size());
    return [&paths, starts](uint64_t offset, std::span<char> buffer) {
        size_t volume = std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
        for (offset -= starts[volume]; volume < paths.size() && !buffer.empty(); offset = 0)
            buffer = buffer.subspan(File::open_to_read(paths[volume++]).read_at(offset, buffer));
    };
}

}  // namespace

ReadDisk open_disk(const DiskImage& image) {
    if (!image.volumes.empty())
        return image.format == "ewf" ? open_ewf(image.volumes) : open_raw_set(image.volumes);
    if (image.format == "ewf") return open_ewf({"/proc/self/fd/" + std::to_string(image.file->descriptor())});
    return [&image](uint64_t offset, std::span<char> buffer) { image.file->read_at(offset, buffer); };
}

}  // namespace windrow
