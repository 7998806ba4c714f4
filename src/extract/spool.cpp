#include "extract/spool.h"

#include <unistd.h>

#include "base/error.h"
#include "parser/channel.h"

namespace windrow {

void Spool::reset() {
    // The file is kept, because creating one is dear on a parallel file system.
    if (in_file_ > 0 && ::ftruncate(file_.descriptor(), 0) != 0) throw SystemError("empty", file_.path());
    in_file_ = 0;
    bytes_.clear();
    digester_.reset();
}

void Spool::append(std::string_view bytes) {
    digester_.update(bytes);
    if (bytes_.size() + bytes.size() > largest_item_in_memory) move_to_file();
    bytes_ += bytes;
}

void Spool::move_to_file() {
    if (!file_.is_open()) file_ = File::create_unnamed(folder_);
    file_.write_at(in_file_, bytes_);
    in_file_ += bytes_.size();
    bytes_.clear();
}

Content Spool::content() {
    if (in_file_ == 0) return Content(bytes_);
    move_to_file();
    return {file_, in_file_};
}

}  // namespace windrow
