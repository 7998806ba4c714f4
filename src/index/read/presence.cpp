#include "index/read/presence.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace windrow::index {

namespace {

void check_presence(const Folder& index, const Manifest& manifest) {
    std::map<std::string, std::vector<std::string>> folders;
    for (const StoredFile& file : manifest.files()) {
        const auto [folder, is_new] = folders.try_emplace(parent_folder(file.path));
        // A remote folder has been listed already.
        if (is_new && index.remote() == nullptr) folder->second = list_folder(index.path_of(folder->first));
        if (!std::ranges::binary_search(folder->second, base_name(file.path))) index.locate(file);
    }
}

}  // namespace

Manifest read_whole_manifest(const Folder& index) {
    for (Manifest manifest = read_manifest(index);;) {
        try {
            check_presence(index, manifest);
            return manifest;
        } catch (const Error&) {
            // A job may have committed, and deleted these files, since the manifest was read.
            const uint64_t generation = manifest.generation;
            if ((manifest = read_manifest(index)).generation <= generation) throw;
        }
    }
}

}  // namespace windrow::index
