#include "formats/chats/spool.h"

#include "base/scratch.h"

namespace windrow::formats::chats {

Slice Spool::append(std::string_view bytes) {
    constexpr size_t most_in_memory = size_t{4} << 20;
    if (pending_.size() + bytes.size() > most_in_memory) flush();
    pending_ += bytes;
    return {size() - bytes.size(), size()};
}

Content Spool::content() {
    if (written_ == 0) return Content(pending_);
    if (!pending_.empty()) {
        flush();
        check_writes(file_);
    }
    return {file_, written_};
}

void Spool::clear() {
    file_ = {};
    written_ = 0;
    pending_.clear();
}

void Spool::flush() {
    if (!file_.is_open()) file_ = File::create_unnamed(scratch_);
    file_.write_at(written_, pending_);
    written_ += pending_.size();
    pending_.clear();
}

}  // namespace windrow::formats::chats
