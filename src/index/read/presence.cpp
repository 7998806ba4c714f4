#include "index/read/presence.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace windrow::index {

namespace {

void check_presence(const std::string& index, const Manifest& manifest) {
    std::map<std::string, std::vector<std::string>> folders;
    for (const StoredFile& file : manifest.files()) {
        const auto [folder, is_new] = folders.try_emplace(parent_folder(file.path));
        if (is_new) folder->second = list_folder(join_path(index, folder->first));
        if (!std::ranges::binary_search(folder->second, base_name(file.path))) locate(index, file);
    }
}

}  // namespace

Manifest read_whole_manifest(const std::string& index) {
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
