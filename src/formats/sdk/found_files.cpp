#include "formats/sdk/found_files.h"

#include <utility>

#include "base/checksum.h"
#include "base/quantity.h"

namespace windrow::formats {

void FoundFiles::add(File file) {
    constexpr size_t cost_of_any_file = 512;
    if (is_full_) return;
    const auto [place, is_new] =
        places_.try_emplace(hash64(file.bytes, hash64(file.child.name)), files_.size());
    // The hash alone would let one file hide behind another.
    if (!is_new && files_[place->second].bytes == file.bytes) return;
    held_bytes_ += cost_of_any_file + file.bytes.size();
    if (held_bytes_ > most_bytes) {
        is_full_ = true;
        file.bytes = std::string();
        file.outcome = {Status::limit, "the files in its parent's text hold more than " +
                                           format_size(most_bytes) + ", so it and any after it are not read"};
    }
    file.child.locator = first_locator + files_.size();
    if (file.child.name.empty()) {
        file.child.name = "embedded-" + std::to_string(files_.size() + 1);
        file.child.name_is_made_up = true;
    }
    files_.push_back(std::move(file));
}

void FoundFiles::give(Sink& sink) const {
    for (const File& file : files_) {
        sink.begin_child(file.child);
        sink.child_bytes(file.bytes);
        sink.end_child(file.outcome);
    }
}

}  // namespace windrow::formats
