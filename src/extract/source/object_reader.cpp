#include "extract/source/object_reader.h"

#include "extract/sandbox/channel.h"
#include "model/status.h"
#include "model/url.h"

namespace windrow::extract {
namespace {

bool is_read_by_range(const WorkUnit& unit) {
    return !unit.is_new && unit.version.signature.size > largest_item_in_memory;
}

}  // namespace

void ObjectReader::expect(const WorkUnit& unit) {
    if (is_url(unit.source) && !unit.is<SpilledItems>() && !is_read_by_range(unit))
        opener_.expect({unit.source, unit.version.signature.size});
}

Content ObjectReader::open(const WorkUnit& unit, FileSignature& signature) {
    if (is_read_by_range(unit))
        return opener_.open_slice(unit.source, signature,
                                  unit.is<Slice>() ? unit.as<Slice>().end : signature.size);
    const Content content = opener_.open({unit.source, signature.size});
    // The reply for an empty object has no ETag.
    if (signature.size == 0 && content.size() == 0) return content;
    if (unit.is_new) {
        signature = opener_.object_signature();
    } else if (opener_.object_signature() != signature) {
        throw Trouble(Status::unreadable, "the object changed while it was being read");
    }
    return content;
}

const std::string& ObjectReader::stage_volumes(const std::string& url) {
    if (!volumes_ || url != staged_url_) volumes_.emplace(url, find_objects, scratch_);
    staged_url_ = url;
    return volumes_->path();
}

}  // namespace windrow::extract
