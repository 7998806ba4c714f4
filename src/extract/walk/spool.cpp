#include "extract/walk/spool.h"

#include <unistd.h>

#include <utility>

#include "base/activity.h"
#include "base/error.h"
#include "base/scratch.h"
#include "extract/sandbox/channel.h"

namespace windrow::extract {

void Spool::reset() {
    // The file is kept, because creating one is dear on a parallel file system.
    if (in_file_ > 0 && ::ftruncate(file_.descriptor(), 0) != 0) throw SystemError("empty", file_.path());
    if (in_file_ > 0) note_disk_freed(std::exchange(in_file_, 0));
    bytes_.clear();
    // Pages cost nothing until they are used, and growing would copy.
    bytes_.reserve(largest_item_in_memory);
}

bool Spool::append(std::string_view bytes) {
    const bool is_full = bytes_.size() + bytes.size() > largest_item_in_memory;
    if (is_full) move_to_file();
    bytes_ += bytes;
    return is_full;
}

void Spool::move_to_file() {
    if (!file_.is_open()) file_ = File::create_unnamed(folder_);
    file_.write_at(in_file_, bytes_);
    in_file_ += bytes_.size();
    note_disk_taken(bytes_.size());
    bytes_.clear();
}

Content Spool::content() {
    if (in_file_ == 0) return Content(bytes_);
    move_to_file();
    check_writes(file_);
    return {file_, in_file_};
}

}  // namespace windrow::extract
