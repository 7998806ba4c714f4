#include "extract/fetch/outdated_sources.h"

namespace windrow::extract {

const ReaderChanges& OutdatedSources::changes_since(std::string_view readers) const {
    return changes_.try_emplace(readers, readers, reader_versions()).first->second;
}

bool OutdatedSources::has_outdated_reader(const index::VersionState& version) const {
    for (const index::JournalRows& rows : version.rows) {
        const ReaderChanges& changes = changes_since(rows.entry.readers);
        if (changes.empty()) continue;
        // Removed rows count too: a replaced record can come back, and an OCR overlay keeps the item's
        // children.
        for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
            if (!index_.is_text_chunk(at) &&
                changes.affect(index_.item(at), index_.schema(), version.version.has_thumbnails))
                return true;
        }
    }
    return false;
}

}  // namespace windrow::extract
