#include "store/presence.h"

#include <algorithm>
#include <map>

namespace windrow {

Manifest read_whole_manifest(const std::string& index) {
    Manifest manifest = read_manifest(index);
    std::map<std::string, std::vector<std::string>> folders;
    for (const SegmentRecord& segment : manifest.segments) {
        for (const StoredFile& file : segment.files()) {
            const auto [folder, is_new] = folders.try_emplace(file.path.substr(0, file.path.rfind('/')));
            if (is_new) folder->second = list_folder(join_path(index, folder->first));
            if (!std::ranges::binary_search(folder->second, base_name(file.path))) locate(index, file);
        }
    }
    return manifest;
}

}  // namespace windrow
