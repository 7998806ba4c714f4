#include "index/sort/spilling_sorter.h"

#include <sys/mman.h>

#include <filesystem>

#include "base/error.h"
#include "base/scratch.h"

namespace windrow::index {

void SpillingSorter::add(std::string_view key, uint64_t weight, std::string_view payload) {
    sorter_.add(key, {0, weight, payload});
    if (sorter_.peak_memory() > memory_) store(File::create_unnamed(std::filesystem::temp_directory_path()));
}

Merger SpillingSorter::merge() {
    File in_memory(::memfd_create("sorted", MFD_CLOEXEC), "memory");
    if (!in_memory.is_open()) throw SystemError("create a file in", "memory");
    store(std::move(in_memory));
    std::vector<StreamReader> readers;
    readers.reserve(streams_.size());
    for (const StoredStream& stream : streams_) readers.emplace_back(stream, all_keys_, 0);
    return Merger(std::move(readers));
}

void SpillingSorter::store(File file) {
    SortedStream sorted = std::move(sorter_).sort();
    sorter_ = Sorter();
    file.write_at(0, sorted.view());
    check_writes(file);
    streams_.push_back({std::move(file), 0, std::move(sorted.sparse_index)});
}

}  // namespace windrow::index
