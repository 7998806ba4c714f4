#include "pipeline/schedule/deleted_probe.h"

#include "base/error.h"
#include "base/file.h"
#include "extract/identify/deleted_types.h"
#include "model/url.h"

namespace windrow::pipeline {
namespace {

/// Unknown data with a ZIP near its end has that ZIP's type. Only a top-level file is quick to check.
bool has_data_before_zip(const Item& item) try {
    if (item.parent || item.type != extract::types::zip || is_url(item.source)) return false;
    std::string start(2, '\0');
    File::open_to_read(item.source).read_at(0, start);
    return start != "PK";
} catch (const SystemError&) {
    return false;
}

}  // namespace

bool may_hold_deleted_data(const index::Index& index, const index::VersionState& current,
                           const DeletedData& wanted) {
    const bool carves_anew = wanted.carve && !current.version.deleted.carve;
    for (const index::JournalRows& rows : current.rows) {
        for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
            if (index.is_removed(at) || index.is_text_chunk(at)) continue;
            const Item item = index.item(at);
            if (!item.digests.sha256 || item.outcome.status == Status::known) continue;
            const bool is_unknown = !item.outcome.ok() && extract::is_unknown_data(item.type);
            if (extract::is_disk_type(item.type) ||
                (carves_anew && (is_unknown || has_data_before_zip(item))))
                return true;
        }
    }
    return false;
}

}  // namespace windrow::pipeline
