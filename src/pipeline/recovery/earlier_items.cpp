#include "pipeline/recovery/earlier_items.h"

#include "extract/identify/file_types.h"
#include "extract/identify/reader_versions.h"
#include "extract/production/produced_document.h"
#include "index/read/journal.h"

namespace windrow::pipeline {
namespace {

/// Only these can have recognised text or thumbnails. A ZIP may yet turn out to be a document.
bool may_have_pictures(const Item& item) {
    const Kind kind = extract::kind_of_type(item.type);
    return kind != Kind::message && kind != Kind::record && !item.type.starts_with("text/");
}

}  // namespace

std::optional<RowRef> EarlierItems::find(const Item& item) {
    // Its pictures are its pages, and its id comes from its Bates number.
    if (item.type == extract::types::produced_document) return index_.find(item.id);
    if (!item.digests.sha256 || !may_have_pictures(item)) return std::nullopt;
    const std::optional<RowRef> row = index_.find(item.id);
    if (row && index_.item(*row).digests.sha256 == item.digests.sha256) return row;
    if (item.source != source_) load(item.source);
    const auto found = by_digest_.find(item.digests.sha256);
    return found == by_digest_.end() ? std::nullopt : std::optional(found->second);
}

void EarlierItems::load(const std::string& source) {
    source_ = source;
    by_digest_.clear();
    const index::SourceHistory history = index::read_history(index_, source);
    const index::VersionState* current = history.current();
    if (current == nullptr || current->is_read_by(extract::reader_versions())) return;
    for (const index::JournalRows& rows : current->rows) {
        for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
            if (index_.is_removed(at) || index_.is_text_chunk(at)) continue;
            const Item item = index_.item(at);
            if (!may_have_pictures(item)) continue;
            // Of several copies, one that was recognised counts.
            const auto place = by_digest_.emplace(item.digests.sha256, at).first;
            if (item.outcome.status != Status::pending) place->second = at;
        }
    }
}

}  // namespace windrow::pipeline
