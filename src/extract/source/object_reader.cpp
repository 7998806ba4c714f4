#include "extract/source/object_reader.h"

#include "extract/sandbox/channel.h"
#include "model/status.h"
#include "model/url.h"

namespace windrow::extract {
namespace {

bool is_read_by_range(const Piece& piece) {
    return !piece.is_new && piece.version.stamp.size > largest_item_in_memory;
}

}  // namespace

void ObjectReader::expect(const Piece& piece) {
    if (is_url(piece.source) && !is_packet(piece.number) && !is_read_by_range(piece))
        opener_.expect({piece.source, piece.version.stamp.size});
}

Content ObjectReader::open(Piece& piece) {
    Stamp& stamp = piece.version.stamp;
    if (is_read_by_range(piece))
        return opener_.open_slice(piece.source, stamp,
                                  piece.is_slice() ? piece.version.slice(piece.number).end : stamp.size);
    const Content content = opener_.open({piece.source, stamp.size});
    // The reply for an empty object has no ETag.
    if (opener_.object_stamp() == stamp || (stamp.size == 0 && content.size() == 0)) return content;
    if (!piece.is_new) throw Trouble(Status::unreadable, "the object changed while it was being read");
    stamp = opener_.object_stamp();
    return content;
}

const std::string& ObjectReader::stage_volumes(const std::string& url) {
    if (!volumes_ || url != staged_url_) volumes_.emplace(url, find_objects, scratch_);
    staged_url_ = url;
    return volumes_->path();
}

}  // namespace windrow::extract
