#include "pipeline/recovery/in_hand.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "base/bytes.h"
#include "base/error.h"
#include "base/scratch.h"
#include "base/shared_files.h"

namespace windrow::pipeline {

InHandNote::InHandNote(const std::string& folder, const std::string& name) : path_(join_path(folder, name)) {
    const File file = File::open(path_, O_RDWR | O_CREAT);
    // A write to a hole on a full disk would be a crash.
    file.write_at(0, bytes_of(ItemInHand()));
    check_writes(file);
    note_ = static_cast<ItemInHand*>(
        ::mmap(nullptr, sizeof(ItemInHand), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0));
    if (note_ == MAP_FAILED) throw SystemError("map", path_);
}

InHandNote::~InHandNote() {
    ::munmap(note_, sizeof(ItemInHand));
    ::unlink(path_.c_str());
}

std::vector<ItemInHand> gather_items_in_hand(const std::string& folder) {
    // It sorts before the notes, which are named after their jobs.
    constexpr std::string_view gathered = "0";
    const std::vector<std::string> names = list_folder(folder);
    std::map<ItemId, ItemInHand> latest;
    for (const std::string& name : names) {
        read_latest(join_path(folder, name), [&](const std::string& bytes) {
            for (ByteReader in(bytes); in.rest().size() >= sizeof(ItemInHand);) {
                if (const auto item = in.fixed<ItemInHand>(); item.id) latest[item.id] = item;
            }
        });
    }
    std::vector<ItemInHand> items;
    items.reserve(latest.size());
    for (const auto& [id, item] : latest) items.push_back(item);
    if (!names.empty()) replace_file(join_path(folder, gathered), bytes_of_array<ItemInHand>(items));
    for (const std::string& name : names) {
        if (name != gathered) remove_tree(join_path(folder, name));
    }
    return items;
}

}  // namespace windrow::pipeline
